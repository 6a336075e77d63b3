// Searches the changes, and keeps the search and the marked change in the address.

const changes = [...document.querySelectorAll("article")];

function filter(search) {
  const holds = matcher(search);
  for (const change of changes) change.hidden = !holds(change.textContent);
  for (const section of document.querySelectorAll("section")) section.hidden = !section.querySelector("article:not([hidden])");
  byId("matches").textContent = `${count(changes.filter((change) => !change.hidden).length)} of ${count(changes.length)}`;
}

byId("search").oninput = ({ target }) => {
  filter(target.value);
  address.record({ search: target.value }, "typing");
};

address.follow((fields) => {
  byId("search").value = fields.search ?? "";
  filter(byId("search").value);
  for (const change of changes) change.ariaCurrent = change.dataset.id === fields.change;
  document.querySelector("article[aria-current='true']")?.scrollIntoView({ block: "nearest" });
});
