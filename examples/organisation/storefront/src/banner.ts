import { getOrder } from "./checkout";

export async function banner(lastOrder: number) {
  const order = await (await getOrder(lastOrder)).json();
  return `Your last order came to ${order.total}`;
}
