import { Download, Paperclip, Pause, Play } from "lucide-preact";
import type { Article } from "../api/types";
import { t } from "../i18n";
import { hostOf, NEW_TAB } from "../lib/addresses";
import { audioOf } from "../library/articles";
import { episodeId, isPlaying, playEpisode, togglePlaying } from "../player/playback";
import { Button } from "../ui/Button";

/** Hands an article's sound to the player, which outlives the reader. */
export function Episode({ article }: { article: Article }) {
  const audio = audioOf(article);
  if (!audio) return null;
  const { player } = t();
  const isLoaded = episodeId.value === article.id;
  const isOn = isLoaded && isPlaying.value;
  const isStarted = article.position > 0 && article.position < 1;
  const minutes = Math.ceil(((audio.duration ?? 0) * (isStarted ? 1 - article.position : 1)) / 60);
  return (
    <div class="episode">
      <Button
        kind="primary"
        icon={isOn ? Pause : Play}
        onClick={() => (isLoaded ? togglePlaying() : playEpisode(article))}
      >
        {isOn ? player.pauseEpisode : isStarted ? player.resumeEpisode : player.playEpisode}
      </Button>
      <span>{minutes > 0 && (isStarted ? player.minutesLeft(minutes) : t().list.minutes(minutes))}</span>
      <a
        class="icon-button"
        href={audio.url}
        aria-label={player.download}
        title={player.download}
        {...NEW_TAB}
      >
        <Download />
      </a>
    </div>
  );
}

/** The other files that came with an article, unless its text shows them already. */
export function Attachments({ article, content }: { article: Article; content: string }) {
  const others = article.enclosures.filter(
    (file) => file !== audioOf(article) && !content.includes(file.url),
  );
  return (
    <>
      {others.map(({ url, mime_type }) =>
        mime_type.startsWith("video/") ? (
          // biome-ignore lint/a11y/useMediaCaption: feeds bring no captions.
          <video
            key={url}
            class="attachment-video"
            src={url}
            controls
            preload="none"
            poster={article.image_url ?? undefined}
          />
        ) : (
          <a key={url} class="attachment" href={url} {...NEW_TAB}>
            <Paperclip />
            <span class="truncate">{url.split(/[?#]/)[0]?.split("/").at(-1) || hostOf(url)}</span>
          </a>
        ),
      )}
    </>
  );
}
