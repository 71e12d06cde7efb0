// The clock, the controls and the legend.

const element = (id) => document.getElementById(id);
const world = new World(await unpack(element("data").textContent));
const map = new MapView(element("map"), world, draw);
const [slider, button, speeds] = ["time", "play", "speed"].map(element);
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
    group.cell = addRow("fates", mark, group.label, "", number(group.ends.length));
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

function layOut() {
  drawTimeline(element("timeline"), world);
  draw();
}

button.onclick = () => (frame === null ? play() : pause());
slider.oninput = () => seek(slider.valueAsNumber);
speeds.onchange = draw;
element("timeline").onclick = (event) => seek(world.start + (length * event.offsetX) / event.target.clientWidth);
document.onkeydown = (event) => {
  const step = { ArrowLeft: -0.2, ArrowRight: 0.2 }[event.key];
  if (event.target === speeds || event.altKey || event.ctrlKey || event.metaKey) return;
  if (step) seek(time + step * Number(speeds.value));
  else if (event.key === " " && event.target !== button) button.click();
  else return;
  event.preventDefault();
};
window.onresize = layOut;

Object.assign(slider, { min: world.start, max: world.end });
element("spectrum").hidden = !world.channels.length;
element("waterfall").style.height = `${18 + Math.min(144, 22 * world.channels.length)}px`;
fillLegends();
offerSpeeds();
layOut();
slider.disabled = button.disabled = false;
