// The tables of cables, switches and hosts.
/* global ERROR_TRENDS, add, addButton, addChoice, byId, byName, cables, choose, colouring, currentRouting, data,
   errorHeat, errorsOf, hosts, lidText, loadOf, loadsShown, matcherFor, number, ordered, placeText, portText, routings,
   showOtherTable */
/* exported FIRST_ROWS, TABLES, chooseTable, hottestCables, lookUp, showRows */

// A column has an `id` for the page's address, and sorts by `key` with `compare`. `minor` ones give way on a phone.
const plainOrder = (a, b) => (a < b ? -1 : Number(a > b));
const nameColumn = (id, heading, text) => ({id, heading, text, key: text, compare: byName, className: 'name'});
const valueColumn = (id, heading, key, more) => ({
  id,
  heading,
  key,
  text: item => `${key(item)}`,
  compare: plainOrder,
  ...more,
});
const countColumn = (id, heading, key, className = '') =>
  valueColumn(id, heading, key, {text: item => number(key(item)), className: `number ${className}`, startsHigh: true});
const minor = column => ({...column, className: 'minor'});
const portColumn = (id, nodeOf, portOf) =>
  valueColumn(id, 'Port', item => (nodeOf(item) ? portOf(item) : 0), {
    text: item => (nodeOf(item) ? portText(nodeOf(item), portOf(item)) : ''),
  });

function errorColumns() {
  const text = item => ERROR_TRENDS[errorsOf(item)?.trend]?.name ?? '';
  return data.errors
    ? [valueColumn('errors', 'Errors', item => errorHeat(errorsOf(item)), {text, startsHigh: true})]
    : [];
}

function loadColumns() {
  const shown = loadsShown() === data.model ? [...routings, data.model] : routings;
  return shown.map((routing, i) => {
    const heading =
      shown.length > 1 || routing === data.model ? `Routes: ${routing.name ?? 'adaptive model'}` : 'Routes, busier way';
    return countColumn(
      `routes${i + 1}`,
      heading,
      cable => loadOf(cable, routing),
      routing === loadsShown() ? 'name' : 'minor',
    );
  });
}

function hottestCables() {
  const {heatOf} = colouring();
  const routing = currentRouting();
  return [...cables].sort((a, b) => heatOf(b) - heatOf(a) || loadOf(b, routing) - loadOf(a, routing));
}

const TABLES = {
  Cables: {
    items: hottestCables,
    columns: () => [
      nameColumn('switch', 'Switch', cable => cable.a.label),
      portColumn(
        'port',
        cable => cable.a,
        cable => cable.aPort,
      ),
      nameColumn('other', 'Other switch', cable => cable.b.label),
      portColumn(
        'other-port',
        cable => cable.b,
        cable => cable.bPort,
      ),
      minor(nameColumn('link', 'Link', cable => cable.link)),
      ...errorColumns(),
      ...loadColumns(),
    ],
  },
  Switches: {
    items: () => [...ordered],
    columns: () => [
      nameColumn('switch', 'Switch', s => s.label),
      valueColumn('guid', 'GUID', s => s.guid, {className: 'name'}),
      valueColumn('lid', 'LID', s => s.lid, {text: lidText, className: 'name'}),
      minor(nameColumn('description', 'Description', s => s.name)),
      minor(nameColumn('place', 'Place', placeText)),
      countColumn('hosts', 'Hosts', s => s.hosts),
      countColumn('cables', 'Cables to switches', s => s.ports.size, 'minor'),
    ],
  },
  Hosts: {
    items: () => [...hosts],
    columns: () => [
      nameColumn('host', 'Host', host => host.name),
      minor(valueColumn('guid', 'Port GUID', host => host.guid)),
      valueColumn('lid', 'LID', host => host.lid, {text: lidText, className: 'name'}),
      nameColumn('switch', 'Switch', host => host.home?.label ?? ''),
      portColumn(
        'port',
        host => host.home,
        host => host.port,
      ),
      minor(nameColumn('link', 'Link', host => host.link)),
      ...errorColumns(),
    ],
  },
};
const FIRST_ROWS = 20;
// `sort` is a column's id, with a minus before it for falling order.
const lookUp = {sort: '', columns: [], items: []};

function sortRows() {
  const sign = lookUp.sort.startsWith('-') ? -1 : 1;
  const column = lookUp.columns.find(({id}) => id === lookUp.sort.replace(/^-/, ''));
  lookUp.items = TABLES[byId('kind').value].items();
  if (column) lookUp.items.sort((a, b) => sign * column.compare(column.key(a), column.key(b)));
  [...byId('rows').tHead.rows[0].cells].forEach((cell, i) => {
    if (lookUp.columns[i] === column) cell.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
    else cell.removeAttribute('aria-sort');
  });
  showRows(FIRST_ROWS);
}

function chooseTable() {
  lookUp.columns = TABLES[byId('kind').value].columns();
  byId('rows').replaceChildren();
  const top = byId('rows').createTHead().insertRow();
  byId('rows').createTBody();
  for (const {id, heading, className, startsHigh} of lookUp.columns) {
    const [first, second] = startsHigh ? [`-${id}`, id] : [id, `-${id}`];
    addButton(add(top, 'th', '', className), heading, () => {
      lookUp.sort = lookUp.sort === first ? second : first;
      sortRows();
    });
  }
  sortRows();
}

function offerOtherTables(matches) {
  for (const [kind, {items}] of Object.entries(TABLES)) {
    const count = items().filter(matches).length;
    const change = () => {
      byId('kind').value = kind;
      showOtherTable();
      byId('search').focus();
    };
    if (count) addButton(byId('found'), `${number(count)} in ${kind}`, change);
  }
}

function showRows(limit) {
  const matches = matcherFor(byId('search').value);
  const found = lookUp.items.filter(matches);
  byId('found').textContent = `${number(Math.min(found.length, limit))} of ${number(found.length)} shown`;
  if (!found.length) offerOtherTables(matches);
  Object.assign(byId('more'), {hidden: found.length <= limit, onclick: () => showRows(limit + 200)});
  const [body] = byId('rows').tBodies;
  body.replaceChildren();
  for (const item of found.slice(0, limit)) {
    const row = add(body, 'tr');
    // Not while text is being selected, to be copied.
    row.onclick = event => event.target.closest('button') || !getSelection().isCollapsed || choose(item);
    lookUp.columns.forEach(({text, className}, i) => {
      const cell = add(row, 'td', i > 0 ? text(item) : '', className);
      if (i === 0) addChoice(cell, item, text(item));
    });
  }
}
