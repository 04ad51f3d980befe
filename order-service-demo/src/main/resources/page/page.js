const REFRESH_MILLIS = 500;
const STEPS = {
  PLACED: 'Placed',
  PUBLISHED: 'On Kafka',
  RESERVED: 'Stock reserved',
  REJECTED: 'Rejected',
  NOTIFIED: 'Mail sent',
  CANCELLED: 'Cancelled',
  RELEASED: 'Stock released',
};

const form = document.querySelector('form');
const element = id => document.getElementById(id);
const copyOf = template => element(template).content.firstElementChild.cloneNode(true);
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

// The key changes only after a success or an edit, so a second click after a lost answer orders nothing twice.
let key = newKey();
form.addEventListener('input', () => { key = newKey(); });
form.addEventListener('submit', async event => {
  event.preventDefault();
  const body = JSON.stringify({ sku: form.sku.value.trim(), quantity: form.quantity.valueAsNumber });
  if (await post('orders', { body, headers: { 'Content-Type': 'application/json', 'Idempotency-Key': key } })) {
    key = newKey();
  }
});

async function call(path, options) {
  const response = await fetch(path, { signal: AbortSignal.timeout(10_000), ...options });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

async function post(path, options) {
  try {
    await call(path, { method: 'POST', ...options });
    element('problem').textContent = '';
    return true;
  } catch (failure) {
    element('problem').textContent = failure.message;
    return false;
  }
}

function duration(seconds) {
  if (seconds === null) return '–';
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}

function card(order) {
  const article = copyOf('order');
  article.id = order.id;
  article.classList.add(order.status);
  article.querySelector('h2').textContent = `${order.quantity.toLocaleString('en')} × ${order.sku}`;
  article.querySelector('.status').textContent = order.status;
  article.querySelector('.reason').textContent = order.reason;
  article.querySelector('code').textContent = order.id.slice(0, 8);
  const cancel = article.querySelector('button');
  cancel.hidden = order.status !== 'PENDING' && order.status !== 'CONFIRMED';
  cancel.addEventListener('click', () => post(`orders/${order.id}/cancel`));

  const placed = new Date(order.timeline[0].at);
  for (const { step, at } of order.timeline) {
    const item = copyOf('step');
    item.querySelector('span').textContent = STEPS[step];
    item.querySelector('time').textContent =
      step === 'PLACED' ? placed.toLocaleTimeString() : `+${duration((new Date(at) - placed) / 1000)}`;
    article.querySelector('ol').append(item);
  }
  return article;
}

let shownOrders;

function show(orders, summary) {
  // Drawing an unchanged list again would take the focus from its buttons.
  if (JSON.stringify(orders) !== shownOrders) {
    shownOrders = JSON.stringify(orders);
    element('orders').replaceChildren(...orders.map(card));
  }
  element('pending').textContent = summary.pending;
  element('oldest').textContent = summary.oldestPendingId
    ? `${summary.oldestPendingId.slice(0, 8)} · ${duration(summary.oldestPendingSeconds)}`
    : '–';
  element('median').textContent = duration(summary.medianResultSeconds);
  element('p99').textContent = duration(summary.p99ResultSeconds);
}

async function refresh() {
  let live = true;
  try {
    show(...await Promise.all([call('orders'), call('summary')]));
  } catch {
    live = false;
  }
  element('connection').textContent = live ? '● Live' : '● Reconnecting';
  element('connection').classList.toggle('lost', !live);
  setTimeout(refresh, REFRESH_MILLIS);
}

refresh();
