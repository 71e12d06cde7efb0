// Which part of the map is in view, and the mouse and the fingers that change it.

class Camera {
  zoom = 1;
  shift = [0, 0];
  /** How far the pointers have moved since they went down. A drag is not a click. */
  dragged = 0;
  #pointers = new Map();

  constructor(canvas, redraw) {
    this.redraw = redraw;
    const place = (event) => [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
    canvas.addEventListener("pointerdown", (event) => {
      if (!this.#pointers.size) this.dragged = 0;
      this.#pointers.set(event.pointerId, place(event));
    });
    canvas.addEventListener("pointermove", (event) => this.#drag(event.pointerId, place(event)));
    for (const end of ["pointerup", "pointercancel", "pointerleave"]) {
      canvas.addEventListener(end, (event) => this.#pointers.delete(event.pointerId));
    }
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY / 500), place(event));
    };
  }

  /** The point `at`, counted from the middle, stays where it is. */
  zoomBy(factor, at = [0, 0]) {
    const zoom = Math.min(1000, Math.max(1, this.zoom * factor));
    this.shift = at.map((value, i) => (zoom === 1 ? 0 : value + ((this.shift[i] - value) * zoom) / this.zoom));
    this.zoom = zoom;
    this.redraw();
  }

  moveBy(step) {
    this.shift = this.shift.map((value, i) => value + step[i]);
    this.redraw();
  }

  /** One pointer moves the map, and two zoom it. */
  #drag(id, to) {
    const from = this.#pointers.get(id);
    if (!from) return;
    this.#pointers.set(id, to);
    this.dragged += distance(from, to);
    const other = [...this.#pointers].find(([key]) => key !== id)?.[1];
    if (other) this.zoomBy(distance(to, other) / (distance(from, other) || 1), other);
    else this.moveBy([to[0] - from[0], to[1] - from[1]]);
  }
}
