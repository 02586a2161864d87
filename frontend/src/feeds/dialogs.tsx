import type { Feed } from "../api/types";
import { showOverlayFrom } from "../ui/overlay";
import type { FolderDialogProps } from "./FolderDialog";

export const showFeedEditor = (feed: Feed) =>
  showOverlayFrom(import("./FeedEditor"), ({ FeedEditor }) => <FeedEditor feed={feed} />);

export const showFeedHealth = (feed: Feed, anchor: Element) =>
  showOverlayFrom(import("./FeedHealth"), ({ FeedHealth }) => <FeedHealth feed={feed} anchor={anchor} />);

export const showFolderDialog = (props: FolderDialogProps) =>
  showOverlayFrom(import("./FolderDialog"), ({ FolderDialog }) => <FolderDialog {...props} />);
