// The two views along time: the channels around now, and the whole stretch's fates.

const WATERFALL_SECONDS = 12; // the viewer's
const MOST_BURSTS_ACROSS = 200;
const MOST_CELLS = 20000;

function drawWaterfall(canvas, world, time, speed) {
  const [pen, width, height] = begin(canvas);
  const [left, bottom] = [26, height - 18];
  const burst = world.jams.items[0];
  const legible = (burst && MOST_BURSTS_ACROSS * (burst.ended - burst.time)) || Infinity;
  const span = Math.min(WATERFALL_SECONDS * speed, legible, world.end - world.start);
  const from = Math.min(Math.max(world.start, time - 0.8 * span), world.end - span);
  const x = (when) => left + (width - left) * Math.min(1, Math.max(0, (when - from) / span));
  const row = bottom / world.channels.length;
  const tops = new Map(world.channels.map((channel, i) => [channel, bottom - (i + 1) * row]));

  world.channels.forEach((channel, i) => {
    pen.fillStyle = i % 2 ? "#fafafa" : "#f1f1f1";
    pen.fillRect(left, tops.get(channel), width, row);
    if (i % Math.ceil(12 / row) === 0) write(pen, channel, left - 8, tops.get(channel) + row / 2, "right");
  });
  pen.fillStyle = "#f3b9b4";
  for (const jam of world.jams.between(from, from + span, MOST_CELLS)) {
    pen.fillRect(x(jam.time), tops.get(jam.channel), x(jam.ended) - x(jam.time) + 0.5, row);
  }
  // Packets that overlap on a channel share its height.
  const crowds = new Map(world.channels.map((channel) => [channel, []]));
  for (const packet of world.shown.between(from, from + span, MOST_CELLS)) {
    const own = crowds.get(packet.channel);
    if (!own) continue;
    if (own.length && packet.time < own.at(-1)[0].ended) own.at(-1).push(packet);
    else own.push([packet]);
  }
  for (const crowd of [...crowds.values()].flat()) {
    const lane = (0.76 * row) / crowd.length;
    crowd.forEach((packet, i) => {
      const [start, top] = [x(packet.time), tops.get(packet.channel) + 0.12 * row + i * lane];
      pen.fillStyle = packet.group.colour;
      pen.fillRect(start, top, Math.max(1.5, x(packet.ended) - start), lane > 3 && i < crowd.length - 1 ? lane - 1 : lane);
    });
  }
  pen.fillStyle = "#fff9";
  pen.fillRect(x(time), 0, width, bottom);
  line(pen, INK, 1.5, [x(time), 0], [x(time), bottom]);

  const step = roundDown(span / Math.max(2, width / 200));
  for (let tick = Math.ceil(from / step); tick * step < from + 0.98 * span; tick++) {
    line(pen, GREY, 1, [x(tick * step), bottom], [x(tick * step), bottom + 3]);
    write(pen, `${number(tick * step, digitsFor(step))} s`, x(tick * step), bottom + 12, "center");
  }
}

/** Bars of equal width would beat against traffic that comes in rounds, so each takes what it needs. */
function drawTimeline(canvas, world) {
  const [pen, width, height] = begin(canvas);
  const x = (when) => Math.round((width * (when - world.start)) / (world.end - world.start));
  const enough = Math.min(30, world.shown.items.length / 30);
  const bars = [];
  let before = null;
  for (const { time, group } of world.shown.items) {
    let bar = bars.at(-1);
    if (!bar || (time > before && bar.sent >= enough && x(time) >= bar.left + 4)) {
      bars.push((bar = { left: x(time), sent: 0, counts: new Map() }));
    }
    bar.sent++;
    bar.counts.set(group, (bar.counts.get(group) ?? 0) + 1);
    before = time;
  }
  bars.forEach(({ left, sent, counts }, i) => {
    let top = height;
    for (const group of world.groups) {
      const size = ((counts.get(group) ?? 0) * height) / sent;
      pen.fillStyle = group.colour;
      pen.globalAlpha = group.isUsual ? 0.55 : 0.9;
      pen.fillRect(left, (top -= size), (bars[i + 1]?.left ?? width) - left, size);
    }
  });
}
