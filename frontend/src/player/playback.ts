import { batch, signal } from "@preact/signals";
import type { Article } from "../api/types";
import { Shelf } from "../lib/storage";
import { beforeLeaving, coalesced } from "../lib/timing";
import { audioOf, headlineOf } from "../library/articles";
import { savePosition } from "../library/marks";
import { sourceOf } from "../library/Source";

export const SKIP = { back: 15, forward: 30 };
const SPEEDS = [1, 1.25, 1.5, 1.75, 2, 0.75];
const SAVE_MS = 10_000;

const chosenSpeed = new Shelf<number>(localStorage, "speed");

export const episodeId = signal<number>();
export const isPlaying = signal(false);
export const hasFailed = signal(false);
export const elapsed = signal(0);
export const duration = signal(0);
export const speed = signal(chosenSpeed.get() ?? 1);

// It belongs to no screen, so it plays on whichever is shown.
const audio = new Audio();

const save = coalesced(() => {
  if (episodeId.value && duration.value > 0) savePosition(episodeId.value, elapsed.value / duration.value);
}, SAVE_MS);
beforeLeaving(save.flush);

audio.onplay = audio.onpause = () => {
  isPlaying.value = !audio.paused;
  save.flush();
};
audio.ontimeupdate = () => {
  if (audio.readyState === audio.HAVE_NOTHING) return;
  elapsed.value = audio.currentTime;
  save();
};
audio.onerror = () => {
  hasFailed.value = true;
  isPlaying.value = false;
};

export function playEpisode(article: Article): void {
  const file = audioOf(article);
  if (!file) return;
  save.flush();
  const from = article.position < 1 ? article.position : 0;
  batch(() => {
    episodeId.value = article.id;
    hasFailed.value = false;
    duration.value = file.duration ?? 0;
    elapsed.value = from * duration.value;
  });
  audio.src = file.url;
  audio.defaultPlaybackRate = audio.playbackRate = speed.value;
  audio.onloadedmetadata = () => {
    if (!Number.isFinite(audio.duration)) return;
    duration.value = audio.duration;
    seek(from * audio.duration);
  };
  describeToSystem(article);
  togglePlaying();
}

export function togglePlaying(): void {
  // A file that cannot be played is reported by the error event.
  if (audio.paused) audio.play().catch(() => {});
  else audio.pause();
}

export function seek(seconds: number): void {
  audio.currentTime = Math.max(0, seconds);
  elapsed.value = audio.currentTime;
}

export const skip = (seconds: number) => seek(audio.currentTime + seconds);

export function nextSpeed(): void {
  speed.value = SPEEDS[SPEEDS.indexOf(speed.value) + 1] ?? 1;
  audio.playbackRate = speed.value;
  chosenSpeed.set(speed.value);
}

export function stopPlaying(): void {
  save.flush();
  audio.removeAttribute("src");
  audio.load();
  episodeId.value = undefined;
  isPlaying.value = false;
}

/** For the lock screen and the media keys. */
function describeToSystem(article: Article): void {
  if (!("mediaSession" in navigator)) return;
  navigator.mediaSession.metadata = new MediaMetadata({
    title: headlineOf(article),
    artist: sourceOf(article).name,
    artwork: article.image_url ? [{ src: article.image_url }] : [],
  });
  navigator.mediaSession.setActionHandler("seekbackward", () => skip(-SKIP.back));
  navigator.mediaSession.setActionHandler("seekforward", () => skip(SKIP.forward));
}
