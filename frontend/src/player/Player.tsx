import "./player.css";
import { Pause, Play, RotateCcw, RotateCw, X } from "lucide-preact";
import { locale, t } from "../i18n";
import { formatClock } from "../i18n/format";
import { articleOf, headlineOf } from "../library/articles";
import { sourceOf } from "../library/Source";
import { IconButton } from "../ui/Button";
import {
  duration,
  elapsed,
  episodeId,
  hasFailed,
  isPlaying,
  nextSpeed,
  playEpisode,
  SKIP,
  seek,
  skip,
  speed,
  stopPlaying,
  togglePlaying,
} from "./playback";

export function Player() {
  const article = episodeId.value ? articleOf(episodeId.value) : undefined;
  if (!article) return null;
  const { player } = t();
  const source = sourceOf(article);
  return (
    <section class="player" aria-label={player.label}>
      <div class="player-buttons">
        <IconButton icon={RotateCcw} label={player.back(SKIP.back)} onClick={() => skip(-SKIP.back)} />
        <IconButton
          class="player-play"
          icon={isPlaying.value ? Pause : Play}
          label={isPlaying.value ? player.pause : player.play}
          onClick={() => (hasFailed.value ? playEpisode(article) : togglePlaying())}
        />
        <IconButton icon={RotateCw} label={player.forward(SKIP.forward)} onClick={() => skip(SKIP.forward)} />
      </div>
      <a class="player-title" href={`${"id" in source ? `/feed/${source.id}` : "/all"}/${article.id}`}>
        <strong class="truncate">{headlineOf(article)}</strong>
        <span class="truncate">{source.name}</span>
      </a>
      {hasFailed.value ? (
        <p class="player-timeline field-problem" role="alert">
          {player.failed}
        </p>
      ) : (
        <Timeline />
      )}
      <button type="button" class="icon-button player-speed" title={player.speed} onClick={nextSpeed}>
        <span class="visually-hidden">{player.speed} </span>
        {speed.value.toLocaleString(locale.value)}×
      </button>
      <IconButton icon={X} label={player.close} onClick={stopPlaying} />
    </section>
  );
}

function Timeline() {
  return (
    <div class="player-timeline">
      <span>{formatClock(elapsed.value)}</span>
      <input
        type="range"
        class="slider"
        aria-label={t().player.position}
        aria-valuetext={formatClock(elapsed.value)}
        max={Math.floor(duration.value)}
        value={elapsed.value}
        style={{ "--filled": `${(100 * elapsed.value) / (duration.value || 1)}%` }}
        onInput={(event) => seek(event.currentTarget.valueAsNumber)}
      />
      <span>{formatClock(duration.value)}</span>
    </div>
  );
}
