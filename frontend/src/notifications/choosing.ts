import { api, dataOf } from "../api/client";

export const loadNotifyingFeeds = () => dataOf(api.GET("/api/notifications/feeds"));

export const loadDestinations = () => dataOf(api.GET("/api/notifications/destinations"));

export async function setNotifying(feedId: number, notifies: boolean): Promise<void> {
  const request = { params: { path: { feed_id: feedId } } };
  if (notifies) await api.PUT("/api/notifications/feeds/{feed_id}", request);
  else await api.DELETE("/api/notifications/feeds/{feed_id}", request);
}
