// The page's state is all in its address, so that a link, Back and a reload show the same.
const byId = (id) => document.getElementById(id);
const PAGE = { topics: 15, groups: 8, reviews: 20 }; // how many at first
const LISTED = 2000; // products in a menu; the search finds the others
const CONTROLS = ["search", "product", "period", "rating", "label", "order", "first", "second"];
const WHOLE_REVIEW = 1; // the one topic of a model that judges those
const ORDERS = data.whole ? ["Best first", "Worst first"] : [`Most ${data.labels[WORST]}`, `Most ${data.labels[BEST]}`, "Most discussed"];

const isPlace = () => /^#\w+$/.test(location.hash) && byId(location.hash.slice(1));
const readState = () =>
  !location.hash && data.opens ? { product: data.opens }
    : Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));

// The state's names as indices. One that this page lacks is left out.
function viewOf(state) {
  const index = (names, name) => (names.includes(name) ? names.indexOf(name) : undefined);
  const view = Object.fromEntries(["topic", ...FACETS].map((name) => [name, index(data[name], state[name])]));
  return {
    ...view,
    topic: data.whole ? WHOLE_REVIEW : view.topic,
    label: index(data.labels, state.label),
    order: index(ORDERS, state.order) ?? 0,
    first: index(data.product, state.first) ?? 0,
    second: index(data.product, state.second) ?? 1,
    search: (state.search ?? "").trim().toLowerCase(),
  };
}

function setControls(state, view) {
  const menus = { ...data, label: data.order.map((each) => data.labels[each]), order: ORDERS, first: data.product, second: data.product };
  for (const select of document.querySelectorAll("select")) {
    const names = menus[select.id];
    const chosen = (select.id === "label" ? data.labels : names)[view[select.id]] ?? "";
    const optional = select.id === "label" || FACETS.includes(select.id);
    const option = (name) => make("option", { value: name }, shortened(name, 70) || "All");
    if (!select.length) select.append(...[...(optional ? [""] : []), ...names.slice(0, LISTED)].map(option));
    select.value = chosen;
    if (select.value !== chosen) {
      select.append(option(chosen));
      select.value = chosen;
    }
    select.parentElement.hidden = !names.length || (select.id === "order" && !data.whole && view.topic !== undefined);
  }
  if (byId("search").value !== (state.search ?? "")) byId("search").value = state.search ?? "";
}

// The first of the items, and a button for more.
function some(list, items, state, show) {
  const count = Number(state[list]) || PAGE[list];
  const button = make("button", { type: "button", "data-list": list }, `More (${number(items.length - count)} left)`);
  button.addEventListener("click", () => go({ ...state, [list]: 3 * count }, { replace: true }));
  return make("div", { id: list }, items.slice(0, count).map(show), items.length > count && button);
}

function topicList(state, view, place, topics) {
  const label = view.label ?? (view.order === 1 ? BEST : WORST);
  const isWanted = ([topic]) =>
    [data.topic[topic], ...data.phrases[topic].flat()].some((each) => each.toLowerCase().includes(view.search));
  // A topic of the user's own may have no review at all.
  const known = FACETS.some((facet) => view[facet] !== undefined) ? [] : data.topic.map((_, topic) => [topic, noCounts()]);
  const rows = ranked(new Map([...known, ...topics]), label)
    .filter(([, counts]) => view.label === undefined || counts[label])
    .filter(isWanted);
  if (view.order === 2) rows.sort(([, x], [, y]) => sum(y) - sum(x));
  const show = ([topic, counts]) =>
    line(data.topic[topic], { ...place, topic: data.topic[topic] }, counts, { below: data.phrases[topic][label].join(", ") });
  const by = view.order === 2 ? "discuss them" : saying(label);
  return rows.length && [make("h3", {}, `Topics, by the reviews that ${by}`), legend("reviews"), some("topics", rows, state, show)];
}

function groupList(state, view, place) {
  const ofTopic = view.topic !== undefined;
  if (!view.search && (!ofTopic || view.product !== undefined)) return [];
  const label = view.label ?? WORST;
  const rows = byFacet("product", view).filter((row) =>
    view.search ? row.name.toLowerCase().includes(view.search) : sum(row.counts));
  if (!data.whole && ofTopic) rows.sort((a, b) => b.counts[label] - a.counts[label]);
  const show = (row) => ofTopic
    ? line(row.name, { ...place, product: row.name }, row.counts, { below: !data.whole && `of ${counted(row.reviews, "review")}` })
    : make("p", { "data-name": row.name }, link({ ...place, product: row.name }, row.name), ` ${counted(row.reviews, "review")}`);
  return rows.length && [make("h3", {}, `By ${data.by}`), some("groups", rows, state, show)];
}

function reviewList(state, view, exact) {
  const isShown = ([code]) =>
    (view.topic === undefined || Math.floor(code / LABELS) === view.topic) &&
    (view.label === undefined || code % LABELS === view.label);
  const any = view.topic === undefined && view.label === undefined;
  const found = data.reviews.filter((review) =>
    isIn(view, review, 1) && (any || review[6].some(isShown)) && (!view.search || review[5].toLowerCase().includes(view.search)));
  if (data.whole) found.sort((a, b) => (view.order ? a[4] - b[4] : b[4] - a[4]) || a[0] - b[0]);
  const isAsked = (review) => String(review[0]) === state.review;
  found.sort((a, b) => isAsked(b) - isAsked(a));
  const sampled = byId("sample") && found.length !== exact;
  const held = view.search || exact === undefined ? " in this page's sample" : `, a random sample of the ${number(exact)}`;
  const show = (review) => reviewItem(review, any ? [] : review[6].filter(isShown), isAsked(review));
  return [
    make("h3", { id: "total" }, counted(found.length, "review"), sampled && held),
    found.length ? note("Open one to read it whole.", !data.whole && " A line under marked words has the colour of their label.") : note("Nothing matches."),
    some("reviews", found, state, show),
  ];
}

function explore(state, view) {
  const place = Object.fromEntries(["topic", ...FACETS, "first", "second"].map((name) => [name, state[name]]));
  const { reviews, topics } = byTopic(view);
  const counts = view.topic === undefined ? undefined : (topics.get(view.topic) ?? noCounts());
  const named = [!data.whole && data.topic[view.topic], data.product[view.product], data.period[view.period]];
  const title = [...named, view.rating !== undefined && `rated ${data.rating[view.rating]}`].filter(Boolean).join(" · ");
  byId("explore").querySelector("h2").textContent = title || "All reviews";
  const label = view.label ?? WORST;
  const exact = counts ? (counts[view.label] ?? sum(counts)) : view.label === undefined ? reviews : undefined;
  const ways = [
    state.topic && link({ ...place, topic: "" }, "All topics"),
    view.product !== undefined && byId("comparison") && view.product !== view.first &&
      link({ first: state.product, second: data.product[view.first] }, `Compare with ${shortened(data.product[view.first], 40)}`),
    title && link({}, "Start again"),
  ];
  const summary = counts && [
    legend("reviews"),
    line(data.whole ? "Reviews" : data.topic[view.topic], place, counts, { below: data.phrases[view.topic][label].join(", ") }),
  ];
  const overTime = counts && trend(byFacet("period", view), label, place);
  const lists = [!counts && topicList(state, view, place, topics), groupList(state, view, place), reviewList(state, view, exact)];
  // What was asked for comes first: a label's reviews, or else the overview.
  const parts = counts && view.label !== undefined ? [summary, lists[2], overTime, lists[1]] : [summary, overTime, lists];
  byId("found").replaceChildren(make("div", {}, note(`Of ${counted(reviews, "review")}. `, ways.map((each) => each && [each, " "])), parts));
}

function compare(view) {
  const names = [view.first, view.second].map((each) => data.product[each]);
  const { totals, tested, found } = differences(view.first, view.second);
  const row = ({ topic, label, counts, p }) => [
    [data.topic[topic], " ", make("small", {}, key(label), saying(label))],
    counts.map((count, side) => make("td", {},
      link({ topic: data.topic[topic], label: data.labels[label], product: names[side], first: names[0], second: names[1] },
        `${percent(count / totals[side])} (${number(count)})`))),
    make("td", {}, p < 0.001 ? "<0.001" : p.toFixed(3)),
  ];
  const head = ["Share of reviews", ...totals.map((total, side) => `${shortened(names[side], 40)} (${number(total)})`), "p"];
  byId("differences").replaceChildren(
    found.length ? table("Differences", head, found.map(row))
      : make("p", {}, view.first === view.second ? "Choose two that differ."
        : `No difference is larger than chance would explain, in ${counted(tested, "test")} on ${totals.map(number).join(" and ")} reviews.`));
}

function matrix() {
  const columns = ranked(byTopic({}).topics, WORST).filter(([, counts]) => counts[WORST]).slice(0, 6).map(([topic]) => topic);
  const rows = data.product.slice(0, 12).map((name, product) => ({ name, ...byTopic({ product }) }));
  const share = (row, topic) => (row.topics.get(topic)?.[WORST] ?? 0) / row.reviews;
  const top = Math.max(...rows.flatMap((row) => columns.map((topic) => share(row, topic))), 0.01);
  const shade = (value) => `background:color-mix(in srgb, ${data.colours[WORST]} ${(55 * value) / top}%, transparent)`;
  const opens = (row, topic) => ({ product: row.name, topic: data.topic[topic], label: data.labels[WORST] });
  const cells = (row) => {
    const [first, counts] = ranked(row.topics, WORST)[0] ?? [];
    return [
      link({ product: row.name }, shortened(row.name, 70)),
      make("td", {}, number(row.reviews)),
      !data.whole && make("td", {}, counts?.[WORST] && link(opens(row, first), `${data.topic[first]} (${counts[WORST]})`)),
      columns.map((topic) => make("td", { style: shade(share(row, topic)) },
        share(row, topic) ? link(opens(row, topic), percent(share(row, topic))) : "–")),
    ];
  };
  const head = ["", "Reviews", ...(data.whole ? [data.labels[WORST]] : ["Its first", ...columns.map((each) => data.topic[each])])];
  byId("matrix").append(
    note(`The share of reviews that ${saying(WORST)}, for the most reviewed. Shading runs from none at 0% to `,
      make("i", { class: "key", style: shade(top) }), `at ${percent(top)}.`),
    table("Shares by group", head, rows.map(cells)));
}

let drawn; // the address that the page shows

function render() {
  drawn = location.hash;
  const state = readState();
  const view = viewOf(state);
  const list = document.activeElement?.dataset?.list;
  const shown = list && byId(list).children.length;
  setControls(state, view);
  explore(state, view);
  if (byId("comparison")) compare(view);
  if (list) byId(list)?.children[shown - 1]?.querySelector("a, summary")?.focus(); // the first new one
}

// An absolute address, since a notebook's frame would take a bare # for its parent's.
function go(state, { replace = false } = {}) {
  const target = location.href.split("#")[0] + address(state);
  if (replace) location.replace(target);
  else location.hash = address(state);
  render();
}

function reveal() {
  const state = readState();
  const comparing = state.first && !["topic", "search", ...FACETS].some((name) => state[name]);
  const section = byId(comparing ? "comparison" : "explore") ?? byId("explore");
  section.scrollIntoView();
  section.querySelector("h2").focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const hash = event.target.closest("a")?.getAttribute("href");
  if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (/^#\w+$/.test(hash) && byId(hash.slice(1))) {
    const heading = byId(hash.slice(1)).querySelector("h2");
    heading.tabIndex = -1;
    heading.scrollIntoView();
    heading.focus();
  } else {
    go(Object.fromEntries([...new URLSearchParams(hash.slice(1))]));
    reveal();
  }
});
for (const control of CONTROLS.map(byId).filter(Boolean)) {
  const typing = control.id === "search";
  control.addEventListener(typing ? "input" : "change", () => {
    const { topics, groups, reviews, review, ...state } = readState();
    go({ ...state, [control.id]: control.value }, { replace: typing && Boolean(state.search) });
  });
}
addEventListener("hashchange", () => drawn !== location.hash && render());
addEventListener("pageshow", () => setControls(readState(), viewOf(readState())));

if (byId("matrix")) matrix();
byId("overall")?.append(legend("reviews"), line("All reviews", {}, byTopic({}).topics.get(WHOLE_REVIEW) ?? noCounts()));
byId("ratings")?.append(
  legend(data.whole ? "reviews" : "judgements"),
  ...byFacet("rating", {}).map((row) =>
    line(`Rated ${row.name}`, { rating: row.name }, row.counts, { exact: data.whole, below: counted(row.reviews, "review") })));
render();
if (Object.keys(readState()).length && !isPlace()) reveal();
