// The page's data, and what it says of any instant. page.py packs it.

const DELIVERED = "delivered";
const FIXED_COLOURS = new Map([["jammed", "#d62f2f"], ["unfinished", "#b5b5b5"]]);
const COLOURS = ["#e69f00", "#9a4fc4", "#009e73", "#e377c2", "#8c564b", "#222222", "#9aa800", "#17becf"];

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** How many of the items, which are in the order of time, have come by then. */
function countUpTo(items, time, timeOf = (item) => item.time) {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

const latest = (items, time) => items[countUpTo(items, time) - 1];

/** Things that last from `time` to `ended`, in the order of their starts. */
class Spans {
  items = [];
  #reaches = []; // the latest end so far

  add(item) {
    this.#reaches.push(Math.max(item.ended, this.#reaches.at(-1) ?? -Infinity));
    this.items.push(item);
  }

  /** The newest of those that overlap the interval. */
  between(from, to, most) {
    const found = [];
    for (let i = countUpTo(this.items, to) - 1; i >= 0 && found.length < most; i--) {
      if (this.#reaches[i] < from) break;
      if (this.items[i].ended >= from) found.push(this.items[i]);
    }
    return found.reverse();
  }
}

class World {
  nodes = new Map();
  packets = new Spans();
  /** The node whose packets alone are shown, if any, and those packets. */
  chosen = null;
  shown = null;
  jams = new Spans();
  wires = [];
  notes = [];
  roles = new Map();
  hasMetres = false;
  #channels = new Set();
  #unnamed = this.#role("plain", "node");

  constructor(data) {
    this.start = Math.floor(data.start * 1e6) / 1e6;
    this.end = Math.max(Math.ceil(data.end * 1e6) / 1e6, this.start + 1e-6);
    this.#readEvents(data.events);
    this.#readPackets(data.packets);
    this.channels = [...this.#channels].sort((a, b) => a - b);
    this.#placeTheRest();
    this.choose(null);
  }

  choose(node) {
    [this.chosen, this.shown] = [node, new Spans()];
    for (const group of this.groups) group.ends = [];
    for (const packet of this.packets.items) {
      if (node && packet.destination !== node && !packet.path.includes(node)) continue;
      this.shown.add(packet);
      packet.group.ends.push(packet.ended);
    }
    for (const group of this.groups) group.ends.sort((a, b) => a - b);
  }

  nameOf(node, time) {
    return `${this.role(node, time).label} ${node.id}`;
  }

  position(node, time) {
    const move = latest(node.moves, time) ?? node.moves[0];
    const since = Math.max(0, time - move.time);
    return [move.x + move.vx * since, move.y + move.vy * since];
  }

  role(node, time) {
    return latest(node.roles, time)?.role ?? this.#unnamed;
  }

  head(node, time) {
    return latest(node.joins, time)?.head;
  }

  /** The least and greatest x and y that any node reaches. */
  bounds() {
    const box = [Infinity, Infinity, -Infinity, -Infinity];
    for (const node of this.nodes.values()) {
      const turns = node.moves.map((move) => Math.max(move.time, this.start));
      for (const time of [...turns, this.end]) {
        this.position(node, time).forEach((value, axis) => {
          box[axis] = Math.min(box[axis], value);
          box[axis + 2] = Math.max(box[axis + 2], value);
        });
      }
    }
    return this.nodes.size ? box : [0, 0, 1, 1];
  }

  #node(id) {
    if (!this.nodes.has(id)) this.nodes.set(id, { id, moves: [], roles: [], joins: [] });
    return this.nodes.get(id);
  }

  #role(look, label) {
    const key = `${look} ${label}`;
    if (!this.roles.has(key)) this.roles.set(key, { look, label });
    return this.roles.get(key);
  }

  #readEvents(rows) {
    let micros = 0;
    rows.event.forEach((event, i) => {
      const time = (micros += rows.gap[i]) / 1e6;
      const [node, peer] = [rows.node[i], rows.peer[i]].map((id) => (id === null ? null : this.#node(id)));
      if (event === "move" || event === "place") {
        const [x, y, vx, vy] = [rows.x_m, rows.y_m, rows.vx_mps, rows.vy_mps].map((column) => column[i] ?? 0);
        if (node.moves.at(-1)?.time === time) node.moves.pop();
        node.moves.push({ time, x, y, vx, vy });
        this.hasMetres ||= event === "move";
      } else if (event === "role") {
        node.roles.push({ time, role: this.#role(rows.look[i], rows.label[i]) });
      } else if (event === "join") {
        node.joins.push({ time, head: peer });
      } else if (event === "wire") {
        this.wires.push({ time, node, peer });
      } else if (event === "jam") {
        this.jams.add({ time, ended: time + rows.duration_s[i], node, channel: rows.channel[i] });
        this.#channels.add(rows.channel[i]);
      } else if (event === "note") {
        this.notes.push({ time, text: rows.label[i] });
      }
    });
  }

  /** A group is the packets of one kind and one fate. */
  #readPackets(rows) {
    const groups = new Map();
    let micros = 0;
    let stop = 0;
    rows.fate.forEach((fate, i) => {
      micros += rows.gap[i];
      const kind = rows.kind[i];
      const key = `${kind}\0${fate}`;
      if (!groups.has(key)) groups.set(key, { kind, fate, ends: [] });
      const first = stop;
      stop += rows.stops[i];
      const packet = {
        group: groups.get(key),
        time: micros / 1e6,
        ended: (micros + rows.life[i]) / 1e6,
        path: rows.path.slice(first, stop).map((id) => this.#node(id)),
        reached: rows.reached.slice(first, stop).map((after) => (micros + after) / 1e6),
        destination: this.#node(rows.destination[i]),
        channel: rows.channel[i],
      };
      packet.group.ends.push(packet.ended);
      this.packets.add(packet);
      if (packet.channel !== null) this.#channels.add(packet.channel);
    });

    const isLost = (group) => group.fate !== DELIVERED;
    this.groups = [...groups.values()].sort((a, b) => isLost(a) - isLost(b) || b.ends.length - a.ends.length);
    const hasKinds = new Set(this.groups.map((group) => group.kind)).size > 1;
    // With more groups than colours, those of one fate share theirs.
    const byFate = this.groups.filter((group) => !FIXED_COLOURS.has(group.fate)).length > COLOURS.length + 1;
    const colours = new Map();
    this.groups.forEach((group, place) => {
      group.label = ((hasKinds ? `${group.kind}: ` : "") + group.fate).replaceAll("_", " ");
      group.isUsual = (place === 0 || byFate) && !isLost(group);
      group.colour = group.isUsual ? "#2f7fc1" : FIXED_COLOURS.get(group.fate);
      if (group.colour) return;
      const key = byFate ? group.fate : group;
      if (!colours.has(key)) colours.set(key, COLOURS[colours.size % COLOURS.length]);
      group.colour = colours.get(key);
    });
  }

  #placeTheRest() {
    const all = [...this.nodes.values()].sort((a, b) => a.id - b.id);
    const rest = all.filter((node) => !node.moves.length);
    for (const node of rest) this.nodes.delete(node.id);
    const [left, bottom, right, top] = this.bounds();
    const radius = 0.75 * Math.max(right - left, top - bottom) || 1;
    rest.forEach((node, i) => {
      const angle = (2 * Math.PI * i) / rest.length;
      const [x, y] = [(left + right) / 2 - radius * Math.cos(angle), (bottom + top) / 2 + radius * Math.sin(angle)];
      node.moves.push({ time: 0, x, y, vx: 0, vy: 0 });
      this.nodes.set(node.id, node);
    });
  }
}
