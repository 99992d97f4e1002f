import { listOrders } from "@/client";

export const ordersPage = async () => `${(await listOrders()).length} orders`;
