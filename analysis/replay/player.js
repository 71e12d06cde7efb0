// The clock, the controls and the legend.

const element = (id) => document.getElementById(id);
const world = new World(await unpack(element("data").textContent));
const map = new MapView(element("map"), world, draw, pick);
const [slider, button, speeds, nodes] = ["time", "play", "speed", "node"].map(element);
const length = world.end - world.start;
let time = world.start;
let frame = null; // the coming one, while it plays

/** Adds a row to a legend, and gives the cell that changes with time. */
function addRow(table, mark, ...texts) {
  const row = element(table).insertRow();
  const canvas = row.insertCell().appendChild(document.createElement("canvas"));
  mark(begin(canvas)[0]);
  for (const text of texts) row.insertCell().textContent = text;
  return row.cells[2];
}

function fillLegends() {
  const used = new Set([...world.nodes.values()].flatMap((node) => {
    const later = node.roles.filter((change) => change.time > world.start);
    return [world.role(node, world.start), ...later.map((change) => change.role)];
  }));
  for (const role of world.roles.values()) {
    if (used.has(role)) role.cell = addRow("roles", (pen) => drawNode(pen, role.look, [9, 9.5], 4.5), role.label, "");
  }
  for (const group of world.groups) {
    const mark = (pen) =>
      group.fate === DELIVERED ? line(pen, group.colour, 3, [3, 9], [15, 9]) : cross(pen, group.colour, [9, 9], 4);
    group.cell = addRow("fates", mark, group.label, "", "");
  }
}

/** Starts at a speed at which the eye can follow the packets. */
function offerSpeeds() {
  const followed = Math.min(50, Math.max(10, world.nodes.size / 2));
  const usual = roundDown(Math.min(length / 10, (followed * length) / (world.packets.items.length || 1)));
  for (let speed = roundDown(Math.max(length / 5, 10 * usual)); speed > usual / 101; speed = roundDown(0.9 * speed)) {
    speeds.add(new Option(`${number(speed, digitsFor(speed))}×`, speed, false, speed === usual));
  }
}

function draw() {
  const speed = Number(speeds.value);
  map.draw(time, speed);
  if (world.channels.length) drawWaterfall(element("waterfall"), world, time, speed);
  const roles = [...world.nodes.values()].map((node) => world.role(node, time));
  const counts = roles.reduce((all, role) => all.set(role, (all.get(role) ?? 0) + 1), new Map());
  for (const role of world.roles.values()) {
    if (role.cell) role.cell.textContent = number(counts.get(role) ?? 0);
  }
  for (const group of world.groups) {
    group.cell.textContent = number(countUpTo(group.ends, time, (end) => end));
    group.cell.nextSibling.textContent = number(group.ends.length);
  }
  element("note").textContent = latest(world.notes, time)?.text ?? "";
  element("clock").textContent = `${number(time, digitsFor(speed / 10))} s`;
  slider.value = time;
}

function seek(to) {
  time = Math.min(world.end, Math.max(world.start, to));
  draw();
}

function pause() {
  cancelAnimationFrame(frame);
  frame = null;
  button.textContent = "Play";
}

function play() {
  if (time >= world.end) time = world.start;
  button.textContent = "Pause";
  let before = null;
  frame = requestAnimationFrame(function advance(now) {
    // A hidden tab gets no frames, and must not leap when it comes back.
    seek(time + (Math.min(250, now - (before ?? now)) / 1000) * Number(speeds.value));
    before = now;
    if (time < world.end) frame = requestAnimationFrame(advance);
    else pause();
  });
}

/** A node filters the packets, a lost packet is explained, and nothing clears both. */
function pick(thing) {
  map.loss = thing?.path ? thing : null;
  if (map.loss) pause();
  else world.choose(thing ?? null);
  const { chosen } = world;
  const filter = chosen && `Only the packets of ${world.nameOf(chosen, time)} are shown. Escape shows all.`;
  element("said").textContent = [map.loss && describeLoss(world, map.loss), filter].filter(Boolean).join(" ");
  element("picked").hidden = !chosen && !map.loss;
  nodes.value = chosen?.id ?? "";
  layOut();
}

/** Goes round the losses that are shown, in the order of their ends. */
function nextLoss() {
  const lost = world.shown.items.filter(({ group }) => group.fate !== DELIVERED).sort((a, b) => a.ended - b.ended);
  const place = map.loss ? lost.indexOf(map.loss) + 1 : lost.findIndex(({ ended }) => ended >= time);
  const next = lost[place] ?? lost[0];
  if (!next) return;
  time = Math.min(world.end, next.ended);
  pick(next);
}

function layOut() {
  drawTimeline(element("timeline"), world);
  draw();
}

button.onclick = () => (frame === null ? play() : pause());
slider.oninput = () => seek(slider.valueAsNumber);
speeds.onchange = draw;
element("timeline").onclick = (event) => seek(world.start + (length * event.offsetX) / event.target.clientWidth);
nodes.onchange = () => pick(nodes.value === "" ? null : world.nodes.get(Number(nodes.value)));
const keys = new Map([
  ["ArrowLeft", () => seek(time - 0.2 * Number(speeds.value))],
  ["ArrowRight", () => seek(time + 0.2 * Number(speeds.value))],
  [" ", button.onclick],
  ["Escape", (element("clear").onclick = () => pick(null))],
  ["l", (element("loss").onclick = nextLoss)],
  ["+", (element("in").onclick = () => map.camera.zoomBy(1.5))],
  ["=", element("in").onclick],
  ["-", (element("out").onclick = () => map.camera.zoomBy(1 / 1.5))],
  ["0", (element("reset").onclick = () => map.camera.zoomBy(0))],
]);
const PANS = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] };
document.onkeydown = (event) => {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (key === " " && target.matches("button, summary")) return; // Space presses those
  if (target === nodes && /^\d$/.test(key)) return; // typing finds a node
  if (event.shiftKey && PANS[key]) map.camera.moveBy(PANS[key]);
  else if (keys.has(key)) keys.get(key)();
  else return;
  event.preventDefault();
};
window.onresize = layOut;

Object.assign(slider, { min: world.start, max: world.end });
element("spectrum").hidden = !world.channels.length;
element("waterfall").style.height = `min(16vh, ${18 + Math.min(144, 22 * world.channels.length)}px)`;
for (const node of [...world.nodes.values()].sort((a, b) => a.id - b.id)) {
  nodes.add(new Option(`${node.id}: ${world.role(node, world.start).label}`, node.id));
}
fillLegends();
offerSpeeds();
layOut();
slider.disabled = button.disabled = false;
