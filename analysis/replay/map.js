// The nodes from above, with their clusters, wires and packets.

// In the viewer's seconds: a hop takes microseconds, which nobody could see.
const FLIGHT = 0.3;
const AFTERGLOW = 1.2;
const MOST_DRAWN = 3000;
const MOST_NAMED = 16;

class MapView {
  /** The lost packet that the viewer has picked, if any. */
  loss = null;
  #spots = new Map();
  #crosses = new Map();

  /** `pick` is told the node or the lost packet that was clicked. */
  constructor(canvas, world, redraw, pick) {
    Object.assign(this, { canvas, world, box: world.bounds(), camera: new Camera(canvas, redraw) });
    canvas.onpointermove = (event) => {
      const found = this.#thingAt(event);
      canvas.title = !found ? "" : found.path ? found.group.label : world.nameOf(found, this.time);
    };
    canvas.onclick = (event) => {
      if (this.camera.dragged < (event.pointerType === "touch" ? 16 : 4)) pick(this.#thingAt(event));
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
    const packets = world.shown
      .between(time - AFTERGLOW * speed, time, MOST_DRAWN)
      .sort((a, b) => b.group.isUsual - a.group.isUsual);
    for (const packet of packets) this.#drawPath(pen, packet, time, speed);
    pen.globalAlpha = 1;
    if (this.loss) line(pen, INK, 2.5, ...this.loss.path.map((node) => this.#spots.get(node)));
    this.#drawNodes(pen, time);
    this.#drawLosses(pen, packets, time, speed);
    pen.globalAlpha = 1;
    if (world.hasMetres) this.#drawScale(pen, height, scale, turned);
  }

  #thingAt({ offsetX, offsetY, pointerType }) {
    let [nearest, least] = [null, pointerType === "touch" ? 24 : 14];
    for (const [thing, spot] of [...this.#spots, ...[...this.#crosses].reverse()]) {
      const away = distance(spot, [offsetX, offsetY]);
      if (away < least) [nearest, least] = [thing, away];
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
    const scale = (turned ? sideways : upright) * this.camera.zoom;
    const project = ([x, y]) => {
      const [east, north] = [(x - (left + right) / 2) * scale, (y - (bottom + top) / 2) * scale];
      const [across, up] = turned ? [-north, east] : [east, north];
      return [width / 2 + across + this.camera.shift[0], height / 2 - up + this.camera.shift[1]];
    };
    return { project, scale, turned };
  }

  #drawNodes(pen, time) {
    const count = this.#spots.size;
    const size = count <= MOST_NAMED ? 6.5 : count <= 300 ? 4 : 2.5;
    const isCommon = ({ role }) => role.look === "plain" || role.look === "dead";
    const all = [...this.#spots].map(([node, spot]) => ({ node, spot, role: this.world.role(node, time) }));
    for (const { node, spot, role } of all.sort((a, b) => isCommon(b) - isCommon(a))) {
      if (node === this.world.chosen) disc(pen, "#0003", spot, 3 * size);
      drawNode(pen, role.look, spot, size);
      if (count <= MOST_NAMED || node === this.world.chosen) {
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

  /** A cross stays nearer to the node that last had its packet than to any other. */
  #drawLosses(pen, packets, time, speed) {
    const rooms = new Map();
    const lost = packets.filter(({ group, ended }) => group.fate !== DELIVERED && ended <= time);
    this.#crosses.clear();
    for (const packet of this.loss ? [...lost, this.loss] : lost) {
      const { path, destination, ended, group } = packet;
      const last = path.at(-1);
      // One that its destination turned away points back, or the node would hide it.
      const towards = last === destination ? (path.at(-2) ?? destination) : destination;
      const [from, to] = [this.#spots.get(last), this.#spots.get(towards)];
      if (!rooms.has(last)) rooms.set(last, this.#roomAround(last));
      const share = Math.min(0.4 * rooms.get(last), this.#spots.size <= MOST_NAMED ? 45 : 16) / (distance(from, to) || 1);
      const tip = from.map((value, i) => value + share * (to[i] - value));
      pen.globalAlpha = packet === this.loss ? 1 : fade(time - ended, speed);
      if (packet === this.loss) disc(pen, "#0003", tip, 10);
      line(pen, group.colour, 1.2, from, tip);
      cross(pen, group.colour, tip, 4);
      this.#crosses.set(packet, tip);
    }
  }

  #roomAround(node) {
    let least = Infinity;
    for (const [other, spot] of this.#spots) {
      if (other !== node) least = Math.min(least, distance(spot, this.#spots.get(node)));
    }
    return least;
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
