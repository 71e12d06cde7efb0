// Marks that the map, the strips and the legend share.

const INK = "#1c1c1c";
const GREY = "#666";
const RED = FIXED_COLOURS.get("jammed");

/** Clears a canvas, and gives its pen and its size in CSS pixels. */
function begin(canvas) {
  const [width, height, ratio] = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
  [canvas.width, canvas.height] = [width * ratio, height * ratio];
  const pen = canvas.getContext("2d");
  pen.scale(ratio, ratio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.lineCap = pen.lineJoin = "round";
  return [pen, width, height];
}

function line(pen, colour, width, ...points) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.stroke();
}

function write(pen, text, x, y, align, colour = GREY) {
  pen.fillStyle = colour;
  pen.textAlign = align;
  pen.fillText(text, x, y);
}

function disc(pen, colour, [x, y], radius) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function cross(pen, colour, [x, y], size) {
  line(pen, colour, 2.2, [x - size, y - size], [x + size, y + size]);
  line(pen, colour, 2.2, [x - size, y + size], [x + size, y - size]);
}

/** Each look has a shape of its own, so that none depends on colour. */
function drawNode(pen, look, [x, y], size) {
  const polygon = (corners, radius, turn) => {
    for (let i = 0; i < corners; i++) {
      const angle = (2 * Math.PI * (i + turn)) / corners;
      pen.lineTo(x + radius * Math.sin(angle), y - radius * Math.cos(angle));
    }
    pen.closePath();
  };
  pen.beginPath();
  if (look === "attacker") polygon(3, 1.7 * size, 0);
  else if (look === "head") polygon(4, 1.8 * size, 0);
  else if (look === "sink") polygon(4, 1.7 * size, 0.5);
  else pen.arc(x, y, look === "dead" ? 0.8 * size : size, 0, 2 * Math.PI);
  pen.fillStyle = { attacker: RED, head: "#f5c518", sink: INK, dead: "#fff" }[look] ?? "#6b7785";
  pen.strokeStyle = { head: INK, dead: "#aaa" }[look] ?? "#fff";
  pen.lineWidth = 1;
  pen.fill();
  pen.stroke();
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** The greatest of 1, 2 and 5 times a power of ten that is no more than the value. */
function roundDown(value) {
  const power = 10 ** Math.floor(Math.log10(value) + 1e-9);
  return Number(([5, 2, 1].find((step) => step * power <= value * (1 + 1e-8)) * power).toPrecision(1));
}

const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const digitsFor = (step) => Math.min(9, Math.max(0, -Math.floor(Math.log10(step) + 1e-9)));
