const ORDERS = process.env.ORDERS_URL ?? "http://orders:8000";

export function placeOrder(cents: number) {
  return fetch(`${ORDERS}/orders`, { method: "POST", body: JSON.stringify({ cents }) });
}

export function getOrder(id: number) {
  return fetch(`${ORDERS}/orders/${id}`);
}
