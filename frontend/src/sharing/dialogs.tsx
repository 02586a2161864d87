import { showOverlayFrom } from "../ui/overlay";

export const showShareDialog = (id: number, name: string) =>
  showOverlayFrom(import("./ShareDialog"), ({ ShareDialog }) => <ShareDialog labelId={id} name={name} />);
