import { get } from "./http";

export const listOrders = () => get<{ id: number; cents: number }[]>("/orders");
