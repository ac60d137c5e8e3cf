// The animated map: its controls, and what it shows of each period.
document.querySelectorAll(".map").forEach((map) => {
  const { names, groups, named, periods, limits, whole } = JSON.parse(map.querySelector("script").textContent);
  const [canvas, tip, legend, play, extent, slider, search, periodLabel, found] = [
    "canvas", ".tip", ".legend", ".play", ".extent", "[type=range]", "[type=search]", ".period", ".found",
  ].map((selector) => map.querySelector(selector));
  const plane = (canvas.plane = new Plane(canvas));
  const STEP_MILLISECONDS = Math.max(250, Math.min(1100, 20000 / periods.length));
  const GLIDE = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 0.7 * STEP_MILLISECONDS;
  const crowd = Math.max(...periods.map((period) => period.node.length));
  const RADIUS = crowd > 2000 ? 1.4 : crowd > 300 ? 3.5 : 4.5;
  const hiddenKeys = new Set();
  let [view, chosen, timer, request, dragged] = [limits, -1, null, null, null];
  let before = null; // the period that the nodes are gliding from
  let progress = 1;

  for (const period of periods) {
    period.rowOf = new Int32Array(names.length).fill(-1);
    period.node.forEach((node, row) => (period.rowOf[node] = row));
  }
  const current = () => periods[slider.value];
  const isShown = (period, row) => !hiddenKeys.has(groups[period.group[row]].key);
  const stops = () =>
    periods.map((period) => ({ period, row: period.rowOf[chosen] })).filter(({ row }) => row >= 0);
  const pixelAt = (period, row) => plane.pixel(period.x1[row], period.x2[row]);

  function glidingPixel(period, row) {
    const from = progress < 1 ? before.rowOf[period.node[row]] : -1;
    if (from < 0) return pixelAt(period, row);
    const share = progress * progress * (3 - 2 * progress);
    const between = (axis) => before[axis][from] + share * (period[axis][row] - before[axis][from]);
    return plane.pixel(between("x1"), between("x2"));
  }

  function paintNodes(pen, period, items) {
    period.node.forEach((node, row) => {
      const group = groups[period.group[row]];
      if (Boolean(group.item) !== items || !isShown(period, row)) return;
      const own = named[node];
      pen.globalAlpha = (own ? 1 : period.ties[row] ? 0.8 : 0.25) * (chosen < 0 ? 1 : 0.5);
      const look = own ? { ...group, colour: own.colour } : group;
      drawMark(pen, ...glidingPixel(period, row), own ? 7.5 : Math.max(RADIUS, 2 * items), look);
    });
    pen.globalAlpha = 1;
  }

  function paintTrail(pen, period) {
    const trail = stops().map((stop) => ({ ...stop, pixel: pixelAt(stop.period, stop.row) }));
    plane.line(trail.map(({ pixel }) => pixel), INK, 1.3);
    trail.forEach(({ pixel }) => drawMark(pen, ...pixel, 2.5, { colour: INK }));
    const row = period.rowOf[chosen];
    if (row >= 0) {
      const [x, y] = glidingPixel(period, row);
      const [across, down] = [period.x1_sd[row], period.x2_sd[row]].map((sd) => sd * plane.scale);
      plane.line([[x - across, y], [x + across, y]]);
      plane.line([[x, y - down], [x, y + down]]);
      drawMark(pen, x, y, 7, { colour: "#fff", item: true });
    }
    new Set([trail[0], trail.at(-1)]).forEach((stop) => stop && plane.label(stop.period.label, stop.pixel));
  }

  function draw() {
    const period = current();
    plane.draw(view, (pen) => {
      [false, true].forEach((items) => paintNodes(pen, period, items));
      if (chosen >= 0) paintTrail(pen, period);
      for (const [node, { name }] of Object.entries(named).sort((a, b) => a[1].rank - b[1].rank)) {
        const row = period.rowOf[node];
        if (row >= 0 && isShown(period, row)) plane.label(name, glidingPixel(period, row));
      }
      if (!dragged?.to) return;
      const [[a, b], [c, d]] = [dragged.from, dragged.to];
      plane.line([[a, b], [c, b], [c, d], [a, d], [a, b]]);
    });
  }

  const coordinates = (period, row) =>
    ["x1", "x2"].map((axis) =>
      `${axis} ${period[axis][row].toFixed(2)} (SD ${period[`${axis}_sd`][row].toFixed(2)})`.replace("-", "−"));

  function show(glide = 0) {
    const period = current();
    const row = period.rowOf[chosen];
    periodLabel.textContent = period.label;
    slider.setAttribute("aria-valuetext", period.label);
    found.textContent = row >= 0
      ? `The ring marks ${names[chosen]} in ${period.label}, at ${coordinates(period, row).join(", ")}.`
      : chosen >= 0 ? `${names[chosen]} is not present in ${period.label}.`
      : search.value.trim() ? "No name matches." : "";
    extent.textContent = view === limits ? "Show all" : "Reset view";
    extent.disabled = view === limits && String(whole) === String(limits);
    tip.hidden = true;
    cancelAnimationFrame(request);
    const start = performance.now();
    (function step() {
      progress = glide ? Math.min((performance.now() - start) / glide, 1) : 1;
      draw();
      if (progress < 1) request = requestAnimationFrame(step);
    })();
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function advance() {
    before = current();
    slider.value = (Number(slider.value) + 1) % periods.length;
    show(GLIDE);
    if (Number(slider.value) === periods.length - 1) pause();
  }

  // The view widens if the trail leaves the core.
  function viewOfTrail() {
    const wider = ["x1", "x2"].map((axis, at) => {
      const [low, high] = limits[at];
      const [values, margin] = [stops().map(({ period, row }) => period[axis][row]), 0.06 * (high - low)];
      return [Math.min(low, Math.min(...values) - margin), Math.max(high, Math.max(...values) + margin)];
    });
    return String(wider) === String(limits) ? limits : wider;
  }

  function describeNearest([x, y]) {
    const period = current();
    let [nearest, least] = [-1, 14];
    period.node.forEach((node, row) => {
      const [across, down] = glidingPixel(period, row);
      const gap = Math.hypot(across - x, down - y) - (node === chosen || named[node] ? 3 : 0);
      if (gap < least && isShown(period, row)) [nearest, least] = [row, gap];
    });
    tip.hidden = nearest < 0;
    if (tip.hidden) return;
    const facts = `${groups[period.group[nearest]].name}, ties: ${period.ties[nearest]}`;
    tip.textContent = [names[period.node[nearest]], facts, ...coordinates(period, nearest)].join("\n");
    tip.style.left = "0";
    tip.style.left = `${Math.max(0, x + 14 + tip.offsetWidth < canvas.clientWidth ? x + 14 : x - 14 - tip.offsetWidth)}px`;
    tip.style.top = `${Math.max(0, y - tip.offsetHeight - 6)}px`;
  }

  function toggleExtent() {
    view = view === limits && !extent.disabled ? whole : limits;
    show();
  }

  play.addEventListener("click", () => {
    if (timer) return pause();
    play.textContent = "Pause";
    timer = setInterval(advance, STEP_MILLISECONDS);
    advance();
  });
  slider.addEventListener("input", () => {
    pause();
    show();
  });

  const folded = (text) =>
    text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/ł/g, "l").trim();
  const foldedNames = names.map(folded);
  search.addEventListener("input", () => {
    const query = folded(search.value);
    const matches = [names.indexOf(search.value), foldedNames.indexOf(query),
      foldedNames.findIndex((name) => name.includes(query))];
    chosen = query ? matches.find((index) => index >= 0) ?? -1 : -1;
    view = viewOfTrail();
    show();
  });

  extent.addEventListener("click", toggleExtent);
  canvas.addEventListener("dblclick", toggleExtent);
  const pointed = (event) => [event.offsetX, event.offsetY];
  canvas.addEventListener("pointerdown", (event) => {
    // A finger that drags is scrolling the page.
    if (event.pointerType !== "mouse") return describeNearest(pointed(event));
    if (event.button) return;
    dragged = { from: pointed(event) };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!dragged) return describeNearest(pointed(event));
    dragged.to = pointed(event);
    show();
  });
  canvas.addEventListener("pointerup", () => {
    const { from, to } = dragged ?? {};
    dragged = null;
    if (!to) return;
    if (Math.hypot(to[0] - from[0], to[1] - from[1]) > 12 && plane.scale < 1e5) {
      const [a, b] = [plane.value(...from), plane.value(...to)];
      view = [0, 1].map((axis) => [Math.min(a[axis], b[axis]), Math.max(a[axis], b[axis])]);
    }
    show();
  });
  canvas.addEventListener("pointerleave", (event) => (tip.hidden ||= event.pointerType === "mouse"));

  const entries = new Map(groups.length > 1 ? groups.map((group) => [group.key, group]) : []);
  for (const [key, group] of entries) {
    const [button, swatch] = ["button", "canvas"].map((tag) => document.createElement(tag));
    drawMark(sharpPen(swatch, 14, 14), 7, 7, 5, group);
    button.append(swatch, key);
    button.ariaPressed = true;
    button.addEventListener("click", () => {
      hiddenKeys.delete(key) || hiddenKeys.add(key);
      button.ariaPressed = !hiddenKeys.has(key);
      show();
    });
    legend.append(button);
  }

  slider.value = periods.length - 1;
  play.hidden = slider.hidden = periods.length === 1;
  show();
  new ResizeObserver(draw).observe(canvas);
  document.fonts.addEventListener("loadingdone", draw);
});
