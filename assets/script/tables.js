// Sorting. The order is kept by table name, so that it survives when a table is drawn again.

const sorting = new Map();

function sortBy(button) {
  const [table, column] = [button.closest("table"), button.closest("th").cellIndex];
  const before = sorting.get(table.dataset.table);
  sorting.set(table.dataset.table, { column, sign: before?.column === column ? -before.sign : 1 });
  applySorting(table.parentElement);
}

function applySorting(container) {
  const words = new Intl.Collator(undefined, { numeric: true });
  for (const table of container.querySelectorAll("table")) {
    const order = sorting.get(table.dataset.table);
    if (!order || table.order === order) continue;
    const { column, sign } = (table.order = order);
    const compare = (...rows) => {
      const [a, b] = rows.map((row) => row.cells[column].dataset.value);
      if (a === undefined || b === undefined) return (a === undefined) - (b === undefined); // blanks stay last
      return sign * (Number.isNaN(a - b) ? words.compare(a, b) : a - b);
    };
    table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compare));
    for (const cell of table.tHead.rows[0].cells) {
      cell.ariaSort = cell.cellIndex !== column ? null : sign > 0 ? "ascending" : "descending";
    }
  }
}
