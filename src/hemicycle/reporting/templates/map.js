"use strict";
document.querySelectorAll(".map").forEach((map) => {
  const { names, groups, named, periods, limits } = JSON.parse(map.querySelector("script").textContent);
  const [stage, play, slider, search, periodLabel, found] = [
    ".stage", "button", "[type=range]", "[type=search]", ".period", ".found",
  ].map((selector) => map.querySelector(selector));
  const INK = "#1f2430";
  const STEP_MILLISECONDS = Math.max(250, Math.min(1100, 20000 / periods.length));
  const glide = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 0.7 * STEP_MILLISECONDS;
  let chosen = -1;
  let timer = null;

  // Plotly reads tags, entities and formulas in any text that it is given.
  const asText = (text) => text.replace(/[&<>$]/g, (character) => `&#${character.charCodeAt(0)};`);
  const folded = (text) =>
    text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/ł/g, "l").trim();
  const foldedNames = names.map(folded);
  const withSd = (period, axis, row) =>
    `${period[axis][row].toFixed(2)} (SD ${period[`${axis}_sd`][row].toFixed(2)})`;

  const hoverText = (period, row) =>
    `<b>${asText(names[period.node[row]])}</b><br>${asText(groups[period.group[row]].name)}, ` +
    `ties: ${period.ties[row]}<br>x1 ${withSd(period, "x1", row)}<br>x2 ${withSd(period, "x2", row)}`;

  const outline = (group) => ({ color: INK, width: group.item ? 1.5 : 0 });

  function groupTrace(period, group, index) {
    const rows = [...period.node.keys()].filter((row) => period.group[row] === index);
    const own = rows.map((row) => named[period.node[row]]);
    return {
      type: "scatter", mode: group.item ? "markers+text" : "markers", hoverinfo: "text",
      legendgroup: group.key, showlegend: false,
      text: own.map((item) => asText(item?.name ?? "")), textposition: "top center",
      ids: rows.map((row) => String(period.node[row])),
      x: rows.map((row) => period.x1[row]),
      y: rows.map((row) => period.x2[row]),
      hovertext: rows.map((row) => hoverText(period, row)),
      marker: {
        color: own.map((item) => (item ?? group).colour), symbol: group.symbol,
        size: own.map((item) => (item ? 15 : 9)), line: outline(group),
        opacity: rows.map((row) => (period.ties[row] ? 0.8 : 0.25) * (chosen < 0 ? 1 : 0.5)),
      },
    };
  }

  // A trace's own key would take on the faintness of its first point.
  const keys = [...new Map(groups.map((group) => [group.key, group])).values()].map((group) => ({
    type: "scatter", mode: "markers", name: asText(group.key), legendgroup: group.key,
    x: [null], y: [null],
    marker: { color: group.colour, symbol: group.symbol, size: 10, line: outline(group) },
  }));

  function trailTraces(current) {
    const stops = periods
      .map((period) => ({ period, row: period.node.indexOf(chosen) }))
      .filter(({ row }) => row >= 0);
    const now = stops.filter(({ period }) => period === current);
    const column = (some, name) => some.map(({ period, row }) => period[name][row]);
    const through = (some) => ({
      type: "scatter", showlegend: false, hoverinfo: "text",
      x: column(some, "x1"), y: column(some, "x2"),
      hovertext: some.map(({ period, row }) => `${asText(period.label)}<br>${hoverText(period, row)}`),
    });
    const bars = (name) => ({ array: column(now, name), color: INK, thickness: 1, width: 0 });
    const ends = [0, stops.length - 1];
    return [
      {
        ...through(stops), name: "trail", mode: "lines+markers+text", textposition: "top center",
        text: stops.map(({ period }, index) => (ends.includes(index) ? asText(period.label) : "")),
        line: { color: INK, width: 1.3 }, marker: { color: INK, size: 5 },
      },
      {
        ...through(now), name: "now", mode: "markers",
        error_x: bars("x1_sd"), error_y: bars("x2_sd"),
        marker: { color: "#fff", size: 12, line: { color: INK, width: 2.5 } },
      },
    ];
  }

  function traces() {
    const period = periods[slider.value];
    periodLabel.textContent = period.label;
    slider.setAttribute("aria-valuetext", period.label);
    found.textContent = period.node.includes(chosen)
      ? `The ring marks ${names[chosen]} in ${period.label}, with bars of one SD.`
      : chosen >= 0 ? `${names[chosen]} is not present in ${period.label}.`
      : search.value.trim() ? "No name matches." : "";
    return [...groups.map((group, index) => groupTrace(period, group, index)), ...trailTraces(period)];
  }

  const show = (duration) =>
    Plotly.animate(stage, { data: traces() }, {
      mode: "immediate",
      transition: { duration, easing: "cubic-in-out" },
      frame: { duration, redraw: duration === 0 },
    }).catch((error) => {
      if (error) throw error; // an animation that the next one cuts short rejects with nothing
    });

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function advance() {
    slider.value = (Number(slider.value) + 1) % periods.length;
    show(glide);
    if (Number(slider.value) === periods.length - 1) pause();
  }

  // The view widens if the trail leaves the core.
  function view() {
    const [trail] = trailTraces(null);
    return [trail.x, trail.y].map((values, axis) => {
      const margin = 0.06 * (limits[axis][1] - limits[axis][0]);
      return [
        Math.min(limits[axis][0], ...values.map((value) => value - margin)),
        Math.max(limits[axis][1], ...values.map((value) => value + margin)),
      ];
    });
  }

  play.addEventListener("click", () => {
    if (timer) return pause();
    play.textContent = "Pause";
    timer = setInterval(advance, STEP_MILLISECONDS);
    advance();
  });
  slider.addEventListener("input", () => {
    pause();
    show(0);
  });
  search.addEventListener("input", () => {
    const query = folded(search.value);
    const matches = [names.indexOf(search.value), foldedNames.indexOf(query),
      foldedNames.findIndex((name) => name.includes(query))];
    chosen = query ? matches.find((index) => index >= 0) ?? -1 : -1;
    const [x, y] = view();
    show(0).then(() => Plotly.relayout(stage, { "xaxis.range": x, "yaxis.range": y }));
  });

  slider.value = periods.length - 1;
  play.hidden = slider.hidden = periods.length === 1;
  const axis = (title, range) => ({
    title: { text: title, standoff: 6 }, range: [...range], zeroline: false, gridcolor: "#eef0f3",
  });
  Plotly.newPlot(stage, [...traces(), ...keys], {
    xaxis: axis("Dimension 1", limits[0]),
    yaxis: { ...axis("Dimension 2", limits[1]), scaleanchor: "x" },
    margin: { l: 48, r: 10, t: 10, b: 42 },
    font: { family: getComputedStyle(map).fontFamily, color: INK },
    showlegend: groups.length > 1,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", tracegroupgap: 0 },
    hovermode: "closest",
    hoverlabel: { bgcolor: "#fff", font: { color: INK } },
  }, { responsive: true, displayModeBar: false, showTips: false });
});
