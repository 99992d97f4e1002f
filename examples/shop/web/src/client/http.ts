export async function get<T>(path: string): Promise<T> {
  const response = await fetch(`/api${path}`);
  return response.json();
}
