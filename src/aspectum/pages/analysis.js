const list = document.getElementById("list");
const search = document.getElementById("search");
const order = document.getElementById("order");
const items = list ? [...list.children] : [];
const texts = items.map((item) => item.textContent.toLowerCase());

function update() {
  const wanted = search.value.trim().toLowerCase();
  const key = order.value;
  const named = (item) => Number(item.dataset.name?.toLowerCase().includes(wanted) ?? false);
  const compare = key === "name"
    ? (a, b) => a.dataset.name.localeCompare(b.dataset.name)
    : (a, b) => b.dataset[key] - a.dataset[key];
  items.forEach((item, index) => { item.hidden = !texts[index].includes(wanted); });
  list.append(...[...items].sort((a, b) => named(b) - named(a) || compare(a, b)));
  document.getElementById("none").hidden = items.some((item) => !item.hidden);
}

if (list) {
  search.addEventListener("input", update);
  order.addEventListener("change", update);
  for (const link of document.querySelectorAll("a[href^='#topic']")) {
    link.addEventListener("click", () => {
      search.value = "";
      update();
      document.getElementById(link.hash.slice(1)).open = true;
    });
  }
}
