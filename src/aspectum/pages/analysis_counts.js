"use strict";
// Counting and testing. reports/analysis_page.py says what the data holds.
const data = JSON.parse(document.getElementById("data").textContent);
const LABELS = data.labels.length;
const [WORST, BEST] = [data.order[0], data.order.at(-1)];
const NO_CAUSE = 0;
const FACETS = ["product", "period", "rating"]; // the first three numbers of a cell
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const noCounts = () => Array(LABELS).fill(0);

// `view` has an index, or undefined, for each facet. `values` has the facets from `skip` on.
const isIn = (view, values, skip = 0) =>
  FACETS.every((facet, i) => view[facet] === undefined || view[facet] === values[skip + i]);

// The number of reviews in view, and each topic's counts of them by label.
function byTopic(view) {
  const topics = new Map();
  let reviews = 0;
  for (const cell of data.cells) {
    if (!isIn(view, cell)) continue;
    reviews += cell[3];
    for (let i = 4; i < cell.length; i += 2) {
      const topic = Math.floor(cell[i] / LABELS);
      if (!topics.has(topic)) topics.set(topic, noCounts());
      topics.get(topic)[cell[i] % LABELS] += cell[i + 1];
    }
  }
  return { reviews, topics };
}

// For each value of a facet, its reviews and the counts of the topic in view, or of all topics.
function byFacet(facet, view) {
  const rows = data[facet].map((name) => ({ name, reviews: 0, counts: noCounts() }));
  const others = { ...view, [facet]: undefined };
  for (const cell of data.cells) {
    const row = rows[cell[FACETS.indexOf(facet)]];
    if (!row || !isIn(others, cell)) continue;
    row.reviews += cell[3];
    for (let i = 4; i < cell.length; i += 2) {
      if (view.topic === undefined || Math.floor(cell[i] / LABELS) === view.topic) {
        row.counts[cell[i] % LABELS] += cell[i + 1];
      }
    }
  }
  return rows;
}

// Topics with their counts, those with most of the label first.
const ranked = (topics, label) =>
  [...topics]
    .filter(([topic]) => topic !== NO_CAUSE)
    .sort(([a, x], [b, y]) => y[label] - x[label] || sum(y) - sum(x) || a - b);

// Whole percentages that add up to 100.
function percentages(counts) {
  const exact = counts.map((count) => (100 * count) / sum(counts));
  const whole = exact.map(Math.floor);
  const neediest = [...exact.keys()].sort((a, b) => (exact[b] % 1) - (exact[a] % 1));
  for (const index of neediest.slice(0, 100 - sum(whole))) whole[index] += 1;
  return whole;
}

const logFactorials = [0];
function logChoose(n, k) {
  for (let i = logFactorials.length; i <= n; i++) logFactorials.push(logFactorials[i - 1] + Math.log(i));
  return logFactorials[n] - logFactorials[k] - logFactorials[n - k];
}

// Fisher's exact test of a in m against b in n: twice the smaller tail.
function fisher(a, m, b, n) {
  if (a / m > b / n) return fisher(b, n, a, m);
  let tail = 0;
  for (let k = Math.max(0, a + b - n); k <= a; k++) {
    tail += Math.exp(logChoose(m, k) + logChoose(n, a + b - k) - logChoose(m + n, a + b));
  }
  return Math.min(2 * tail, 1);
}

// Where two products differ, the clearest first. Each p is adjusted by Benjamini and Hochberg.
function differences(first, second) {
  const sides = [first, second].map((product) => byTopic({ product }));
  const totals = sides.map((side) => side.reviews);
  const tests = [];
  for (const topic of new Set(sides.flatMap((side) => [...side.topics.keys()]))) {
    for (const label of topic === NO_CAUSE ? [] : [WORST, BEST]) {
      const counts = sides.map((side) => side.topics.get(topic)?.[label] ?? 0);
      if (sum(counts) < 5) continue; // too few to show anything
      tests.push({ topic, label, counts, p: fisher(counts[0], totals[0], counts[1], totals[1]) });
    }
  }
  tests.sort((a, b) => a.p - b.p);
  for (let i = tests.length - 1, least = 1; i >= 0; i--) {
    tests[i].p = least = Math.min(least, (tests[i].p * tests.length) / (i + 1));
  }
  return { totals, tested: tests.length, found: tests.filter((test) => test.p <= data.level) };
}
