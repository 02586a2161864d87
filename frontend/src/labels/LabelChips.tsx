import "./labels.css";
import { labelNamed } from "../library/labels";

export function LabelDot({ name }: { name: string }) {
  return <span class="label-dot" style={{ "--colour": labelNamed(name)?.color }} />;
}

export function LabelChips({ names }: { names: string[] }) {
  return (
    <>
      {names.map((name) => (
        <span key={name} class="label-chip">
          <LabelDot name={name} />
          <bdi class="truncate">{name}</bdi>
        </span>
      ))}
    </>
  );
}
