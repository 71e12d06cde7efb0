// The nodes from above, with their clusters, wires and packets.

// In the viewer's seconds: a hop takes microseconds, which nobody could see.
const FLIGHT = 0.3;
const AFTERGLOW = 1.2;
const MOST_DRAWN = 3000;
const MOST_NAMED = 16;

class MapView {
  #zoom = 1;
  #shift = [0, 0];
  #spots = new Map();
  #chosen = null;

  constructor(canvas, world, redraw) {
    Object.assign(this, { canvas, world, box: world.bounds() });
    let dragged = 0;
    canvas.onpointerdown = () => (dragged = 0);
    canvas.onpointermove = (event) => {
      const node = this.#nodeAt(event);
      canvas.title = node ? `${world.role(node, this.time).label} ${node.id}` : "";
      if (!event.buttons) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      this.#shift = [this.#shift[0] + event.movementX, this.#shift[1] + event.movementY];
      redraw();
    };
    canvas.onclick = (event) => {
      if (dragged < 4) this.#chosen = this.#nodeAt(event);
      redraw();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const zoom = Math.min(1000, Math.max(1, this.#zoom * Math.exp(-event.deltaY / 500)));
      const at = [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
      this.#shift = at.map((value, i) => (zoom === 1 ? 0 : value + ((this.#shift[i] - value) * zoom) / this.#zoom));
      this.#zoom = zoom;
      redraw();
    };
  }

  draw(time, speed) {
    const { world } = this;
    const [pen, width, height] = begin(this.canvas);
    const { project, scale, turned } = this.#fit(width, height);
    this.time = time;
    for (const node of world.nodes.values()) this.#spots.set(node, project(world.position(node, time)));

    for (const wire of world.wires) {
      if (wire.time <= time) line(pen, "#ccc", 2, this.#spots.get(wire.node), this.#spots.get(wire.peer));
    }
    this.#drawClusters(pen, time);
    pen.globalAlpha = 0.13;
    for (const node of new Set(world.jams.between(time, time, MOST_DRAWN).map((jam) => jam.node))) {
      for (const radius of [18, 30]) disc(pen, RED, this.#spots.get(node), radius);
    }
    const packets = world.packets
      .between(time - AFTERGLOW * speed, time, MOST_DRAWN)
      .filter((packet) => !this.#chosen || [...packet.path, packet.destination].includes(this.#chosen))
      .sort((a, b) => b.group.isUsual - a.group.isUsual);
    for (const packet of packets) this.#drawPath(pen, packet, time, speed);
    pen.globalAlpha = 1;
    this.#drawNodes(pen, time);
    for (const packet of packets) this.#drawLoss(pen, packet, time, speed);
    pen.globalAlpha = 1;
    if (world.hasMetres) this.#drawScale(pen, height, scale, turned);
  }

  #nodeAt({ offsetX, offsetY }) {
    let [nearest, least] = [null, 14];
    for (const [node, [x, y]] of this.#spots) {
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [nearest, least] = [node, distance];
    }
    return nearest;
  }

  /** Keeps distances true, and lays a tall field on its side if that shows it much larger. */
  #fit(width, height) {
    const [left, bottom, right, top] = this.box;
    const margin = this.world.nodes.size <= MOST_NAMED ? [130, 80] : [50, 40];
    const room = [Math.max(1, width - margin[0]), Math.max(1, height - margin[1])];
    const scaleFor = (across, up) => (across || up ? Math.min(room[0] / across, room[1] / up) : 1);
    const [upright, sideways] = [scaleFor(right - left, top - bottom), scaleFor(top - bottom, right - left)];
    const turned = this.world.hasMetres && sideways > 1.3 * upright;
    const scale = (turned ? sideways : upright) * this.#zoom;
    const project = ([x, y]) => {
      const [east, north] = [(x - (left + right) / 2) * scale, (y - (bottom + top) / 2) * scale];
      const [across, up] = turned ? [-north, east] : [east, north];
      return [width / 2 + across + this.#shift[0], height / 2 - up + this.#shift[1]];
    };
    return { project, scale, turned };
  }

  #drawNodes(pen, time) {
    const count = this.#spots.size;
    const size = count <= MOST_NAMED ? 6.5 : count <= 300 ? 4 : 2.5;
    const isCommon = ({ role }) => role.look === "plain" || role.look === "dead";
    const all = [...this.#spots].map(([node, spot]) => ({ node, spot, role: this.world.role(node, time) }));
    for (const { node, spot, role } of all.sort((a, b) => isCommon(b) - isCommon(a))) {
      if (node === this.#chosen) disc(pen, "#0003", spot, 3 * size);
      drawNode(pen, role.look, spot, size);
      if (count <= MOST_NAMED || node === this.#chosen) {
        const isShared = all.some((other) => other.role === role && other.node !== node);
        write(pen, isShared ? `${role.label} ${node.id}` : role.label, spot[0], spot[1] + 19, "center", INK);
      }
    }
  }

  #drawClusters(pen, time) {
    for (const [node, spot] of this.#spots) {
      const head = this.world.head(node, time);
      if (head) line(pen, `hsl(${(head.id * 137.5) % 360} 45% 78%)`, 1.2, spot, this.#spots.get(head));
    }
  }

  /** A dot flies each hop just before the true arrival, and leaves a line that fades. */
  #drawPath(pen, { path, reached, group }, time, speed) {
    for (let hop = 1; hop < path.length; hop++) {
      const [from, to] = [this.#spots.get(path[hop - 1]), this.#spots.get(path[hop])];
      const left = Math.max(reached[hop - 1], reached[hop] - FLIGHT * speed);
      if (time < left) return;
      const share = time < reached[hop] ? (time - left) / (reached[hop] - left) : 1;
      const tip = from.map((value, i) => value + share * (to[i] - value));
      pen.globalAlpha = (group.isUsual ? 0.55 : 0.9) * fade(time - reached[hop], speed);
      line(pen, group.colour, 1.6, from, tip);
      pen.globalAlpha = 1;
      if (share < 1) disc(pen, group.colour, tip, 2.5);
    }
  }

  #drawLoss(pen, { path, destination, ended, group }, time, speed) {
    if (group.fate === DELIVERED || time < ended) return;
    // One that its destination turned away points back, or the node would hide it.
    const towards = path.at(-1) === destination ? (path.at(-2) ?? destination) : destination;
    const [from, to] = [this.#spots.get(path.at(-1)), this.#spots.get(towards)];
    const distance = Math.hypot(to[0] - from[0], to[1] - from[1]);
    const share = Math.min(0.5, (this.world.nodes.size <= MOST_NAMED ? 45 : 16) / distance);
    const tip = from.map((value, i) => value + share * (to[i] - value));
    pen.globalAlpha = fade(time - ended, speed);
    line(pen, group.colour, 1.2, from, tip);
    cross(pen, group.colour, tip, 4);
  }

  #drawScale(pen, height, scale, turned) {
    const metres = roundDown(100 / scale);
    const [right, y] = [12 + metres * scale, height - 12];
    line(pen, GREY, 1, [12, y - 4], [12, y], [right, y], [right, y - 4]);
    write(pen, `${number(metres, digitsFor(metres))} m`, 12, y - 12, "left");
    write(pen, turned ? "x ↑  y ←" : "x →  y ↑", 12, y - 28, "left");
  }
}

const fade = (age, speed) => Math.max(0, Math.min(1, 1 - age / (AFTERGLOW * speed)));
