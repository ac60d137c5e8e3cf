// A plane with equal scales on a canvas: its axes, marks and labels. It knows nothing of periods.
const INK = "#1f2430";
const PLUS = [[0.4, 0.4], [1.2, 0.4], [1.2, -0.4], [0.4, -0.4], [0.4, -1.2], [-0.4, -1.2]]
  .concat([[-0.4, -0.4], [-1.2, -0.4], [-1.2, 0.4], [-0.4, 0.4], [-0.4, 1.2], [0.4, 1.2]]);
const CORNERS = {
  triangle: [[0, -1.2], [1.15, 0.85], [-1.15, 0.85]],
  square: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  diamond: [[0, -1.25], [1.25, 0], [0, 1.25], [-1.25, 0]],
  wedge: [[0, 1.2], [1.15, -0.85], [-1.15, -0.85]],
  plus: PLUS,
  cross: PLUS.map(([a, b]) => [(a - b) * Math.SQRT1_2, (a + b) * Math.SQRT1_2]),
};

function drawMark(pen, x, y, radius, { symbol, colour, item }) {
  pen.fillStyle = colour;
  // Shapes cannot be told apart at this size, and rectangles are by far the quickest to draw.
  if (radius < 2) return pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  pen.beginPath();
  if (symbol in CORNERS) CORNERS[symbol].forEach(([a, b]) => pen.lineTo(x + a * radius, y + b * radius));
  else pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
  if (!item) return;
  Object.assign(pen, { strokeStyle: INK, lineWidth: radius / 5 });
  pen.stroke();
}

function sharpPen(canvas, width, height) {
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}

function roundValues(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step);
}

class Plane {
  constructor(canvas) {
    this.canvas = canvas;
    this.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  }

  pixel(x, y) {
    return [this.origin[0] + this.scale * x, this.origin[1] - this.scale * y];
  }

  value(across, down) {
    return [(across - this.origin[0]) / this.scale, (this.origin[1] - down) / this.scale];
  }

  // Starts afresh with axes that hold the [low, high] of x and y, and clips `paint` to them.
  draw([xs, ys], paint) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width) return;
    const [left, top, right, bottom] = (this.frame = [46, 1, width - 1, height - 40]);
    this.scale = Math.min((right - left) / (xs[1] - xs[0]), (bottom - top) / (ys[1] - ys[0]));
    this.origin = [
      (left + right - this.scale * (xs[0] + xs[1])) / 2,
      (top + bottom + this.scale * (ys[0] + ys[1])) / 2,
    ];
    this.taken = [];
    const pen = (this.pen = sharpPen(this.canvas, width, height));
    this.drawAxes(height);
    pen.save();
    pen.beginPath();
    pen.rect(left, top, right - left, bottom - top);
    pen.clip();
    paint(pen);
    pen.restore();
  }

  drawAxes(height) {
    const { pen, frame: [left, top, right, bottom] } = this;
    const [[x0, y0], [x1, y1]] = [this.value(left, bottom), this.value(right, top)];
    const text = (value) => String(Number(value.toPrecision(8))).replace("-", "−");
    Object.assign(pen, { font: this.font, fillStyle: INK, textBaseline: "middle", textAlign: "center" });
    for (const x of roundValues(x0, x1, (right - left) / 55)) {
      const [across] = this.pixel(x, 0);
      this.line([[across, top], [across, bottom]], "#eef0f3");
      if (across < right - 10) pen.fillText(text(x), across, bottom + 12);
    }
    pen.fillText("Dimension 1", (left + right) / 2, height - 9);
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.fillText("Dimension 2", -(top + bottom) / 2, 7);
    pen.restore();
    pen.textAlign = "right";
    for (const y of roundValues(y0, y1, (bottom - top) / 55)) {
      const [, down] = this.pixel(0, y);
      this.line([[left, down], [right, down]], "#eef0f3");
      if (down > top + 6) pen.fillText(text(y), left - 5, down);
    }
    pen.strokeStyle = "#d5d9e0";
    pen.strokeRect(left, top, right - left, bottom - top);
  }

  line(pixels, colour = INK, width = 1) {
    const pen = Object.assign(this.pen, { strokeStyle: colour, lineWidth: width });
    pen.beginPath();
    pixels.forEach((pixel) => pen.lineTo(...pixel));
    pen.stroke();
  }

  // Writes beside a pixel, unless every place there is taken by an earlier label.
  label(text, [x, y]) {
    const { pen, frame: [left, top, right, bottom] } = this;
    const { width } = pen.measureText(text);
    const isFree = ([a, b]) =>
      a > left && a + width < right && b > top + 7 && b < bottom - 7 &&
      this.taken.every(([c, d, length]) => Math.abs(b - d) > 14 || a > c + length + 3 || c > a + width + 3);
    const place = [[x - width / 2, y - 16], [x + 11, y], [x - 11 - width, y], [x - width / 2, y + 17]].find(isFree);
    if (!place) return;
    this.taken.push([...place, width]);
    Object.assign(pen, { textAlign: "left", fillStyle: INK, strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" });
    pen.strokeText(text, ...place);
    pen.fillText(text, ...place);
  }
}
