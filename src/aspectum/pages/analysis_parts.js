// The pieces of the page. Users' text only ever becomes a text node or an attribute's value.
const SHAPES = new Set(["svg", "path", "polyline", "circle", "text", "title", "svg:a"]);

function make(tag, attributes, ...children) {
  const element = SHAPES.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.replace("svg:", ""))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);
const note = (...children) => make("p", { class: "note" }, children);
const saying = (label) =>
  !data.polar || data.whole || ![WORST, BEST].includes(label)
    ? `are judged ${data.labels[label]}`
    : label === WORST ? "complain" : "praise";

const address = (state) =>
  `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`.replace(/^#$/, "#all");
const link = (state, ...children) => make("a", { href: address(state), dir: "auto" }, children);
const key = (label) => make("i", { class: "key", style: `background:${data.colours[label]}` });

const legend = (unit) =>
  make("p", { class: "note legend" },
    data.order.map((label) => make("span", {}, key(label), data.labels[label])),
    `Each line has its number of ${unit}, and how they divide.`);

// `state` is what the line's links open. `exact` says that its counts are of reviews.
function line(name, state, counts, { below = "", exact = true } = {}) {
  const [total, shares] = [sum(counts), percentages(counts)];
  const width = (label) => `width:${(100 * counts[label]) / total}%;background:${data.colours[label]}`;
  const figure = (label) => {
    const [text, judged] = [`${shares[label]}%`, data.labels[label]];
    const said = { title: `${number(counts[label])} ${judged}`, "aria-label": `${text} ${judged}` };
    const opens = { href: address({ ...state, label: judged }), ...said };
    const count = exact && ` (${number(counts[label])})`;
    return make("span", {}, key(label), counts[label] ? make("a", opens, text, count) : text);
  };
  return make("div", { class: "line", "data-name": name },
    make("span", {}, link({ ...state, label: "" }, shortened(name, 120)), below && make("small", { dir: "auto" }, below)),
    make("span", { class: "count" }, number(total)),
    total && make("span", { class: "bar" }, data.order.map((label) => make("i", { style: width(label) }))),
    total && make("span", { class: "shares" }, data.order.map(figure)));
}

const table = (title, head, rows) =>
  make("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": title },
    make("table", {},
      make("tr", {}, head.map((each) => make("th", { dir: "auto" }, each))),
      rows.map(([name, ...cells]) => make("tr", {}, make("th", { class: "name" }, name), cells))));

// The share of each period's reviews that have the label. Each point opens them.
function trend(periods, label, state) {
  const points = periods.map((each, index) => ({ ...each, index })).filter((each) => each.reviews >= data.enough);
  if (points.length < 2) return [];
  const share = (point) => point.counts[label] / point.reviews;
  const top = Math.max(Math.ceil(50 * Math.max(...points.map(share))) / 50, 0.02);
  const [first, last, colour] = [points[0], points.at(-1), data.colours[label]];
  const day = (point) => data.days[point.index];
  const x = (point) => 48 + (340 * (day(point) - day(first))) / (day(last) - day(first));
  const y = (value) => 128 - (116 * value) / top;
  const dot = (point) => {
    const said = `${point.name}: ${point.counts[label]} of ${counted(point.reviews, "review")}, ${percent(share(point))}`;
    const opens = address({ ...state, period: point.name, label: data.labels[label] });
    return make("svg:a", { href: opens, "aria-label": said },
      make("circle", { cx: x(point), cy: y(share(point)), r: 3.5, fill: colour, stroke: "transparent", "stroke-width": 9 }),
      make("title", {}, said));
  };
  return [
    make("h3", {}, "Over time"),
    note(key(label), `The share of reviews that ${saying(label)}, in periods with ${data.enough} reviews or more.`),
    make("svg", { class: "trend", viewBox: "0 0 400 150", role: "group", "aria-label": "Over time" },
      [0, top / 2, top].map((level) => [
        make("path", { d: `M40 ${y(level)}H396`, stroke: "var(--rule)" }),
        make("text", { x: 35, y: y(level) + 4, "text-anchor": "end" }, `${Math.round(100 * level)}%`),
      ]),
      make("polyline", { fill: "none", stroke: colour, "stroke-width": 1.5, points: points.map((p) => `${x(p)},${y(share(p))}`).join(" ") }),
      points.map(dot),
      make("text", { x: 40, y: 146 }, first.name),
      make("text", { x: 396, y: 146, "text-anchor": "end" }, last.name)),
  ];
}

// characters[from:to], with the mentions' aspects in bold and their opinions marked.
function marked(characters, mentions, from, to) {
  const spans = mentions.flatMap(([, label, , , a, b, c, d]) => [["b", a, b, label], ["mark", c, d, label]]);
  const inner = spans.flatMap(([, a, b]) => [a, b]).filter((edge) => from < edge && edge < to);
  const edges = [...new Set([from, ...inner, to])].sort((a, b) => a - b);
  return edges.slice(1).map((end, index) => {
    const text = characters.slice(edges[index], end).join("");
    const [tag, , , label] = spans.find(([, a, b]) => a <= edges[index] && end <= b) ?? [];
    return tag ? make(tag, { style: `border-color:${data.colours[label]}`, title: data.labels[label] }, text) : text;
  });
}

// The sentences of the `shown` mentions, which open the whole review.
function reviewItem([row, product, period, rating, score, text, mentions], shown, isOpen) {
  const characters = [...text]; // offsets count code points
  const sentences = [...new Map(shown.map(([, , at, until]) => [at, until]))].slice(0, 3);
  const excerpt = data.whole || !sentences.length
    ? shortened(text, 240)
    : sentences.map(([at, until], index) => [index && " … ", marked(characters, shown, at, until)]);
  const verdicts = [...new Set(shown.map(([code]) => code % LABELS))];
  const about = [
    data.whole && `score ${score.toFixed(2)}`,
    rating >= 0 && `rated ${data.rating[rating]}`,
    data.period[period],
    product >= 0 && shortened(data.product[product], 60),
    `row ${row}`,
  ];
  return make("details", { class: "review", "data-row": row, ...(isOpen && { open: "" }) },
    make("summary", { dir: "auto" }, excerpt, " ",
      make("small", {}, verdicts.map((label) => [key(label), `${data.labels[label]}, `]), about.filter(Boolean).join(", "))),
    make("p", { dir: "auto" }, marked(characters, mentions, 0, characters.length)));
}
