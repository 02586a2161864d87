import type { PDFDocumentProxy } from "pdfjs-dist";
import workerUrl from "pdfjs-dist/legacy/build/pdf.worker.min.mjs?worker&url";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { Skeleton } from "../ui/Placeholder";

// Wide enough for small print on a dense screen, and for zooming in on a phone.
const PIXELS_ACROSS = 1500;

async function open(url: string, closed: AbortSignal) {
  const { getDocument, GlobalWorkerOptions } = await import("pdfjs-dist/legacy/build/pdf.mjs");
  closed.throwIfAborted();
  GlobalWorkerOptions.workerSrc = workerUrl;
  // The Content-Security-Policy allows neither eval nor WebAssembly.
  const task = getDocument({ url, isEvalSupported: false, useWasm: false });
  closed.addEventListener("abort", () => void task.destroy());
  const pdf = await task.promise;
  const { width, height } = (await pdf.getPage(1)).getViewport({ scale: 1 });
  return { pdf, shape: width / height };
}

interface Props {
  url: string;
  /** For when the file cannot be had or drawn. */
  text: ComponentChildren;
  /** What follows the pages. */
  children: ComponentChildren;
}

export function PdfPages({ url, text, children }: Props) {
  const [file, setFile] = useState<Awaited<ReturnType<typeof open>> | "failed">();
  useEffect(() => {
    const closing = new AbortController();
    open(url, closing.signal).then(setFile, () => setFile("failed"));
    return () => closing.abort();
  }, [url]);

  if (!file) return <Skeleton blocks={3} />;
  if (file === "failed") {
    return (
      <>
        <p class="page-status">{t().saving.pdfAsText}</p>
        {text}
      </>
    );
  }
  return (
    <>
      <div class="pdf-pages">
        {Array.from({ length: file.pdf.numPages }, (_, index) => (
          <PdfPage key={index} number={index + 1} {...file} />
        ))}
      </div>
      {children}
    </>
  );
}

/** It has a canvas only while it is near the screen, so that a long file takes no more memory. */
function PdfPage({ pdf, number, shape }: { pdf: PDFDocumentProxy; number: number; shape: number }) {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const sheet = frame.current;
    if (!sheet) return;
    let isNear = false;

    const draw = async () => {
      const page = await pdf.getPage(number);
      const viewport = page.getViewport({ scale: PIXELS_ACROSS / page.getViewport({ scale: 1 }).width });
      const canvas = Object.assign(document.createElement("canvas"), {
        width: viewport.width,
        height: viewport.height,
      });
      await page.render({ canvas, viewport }).promise;
      page.cleanup();
      sheet.style.aspectRatio = String(viewport.width / viewport.height);
      if (isNear) sheet.replaceChildren(canvas);
    };
    const watcher = new IntersectionObserver(
      (entries) => {
        isNear = entries.at(-1)?.isIntersecting ?? false;
        // A damaged page, or one whose file was closed meanwhile, stays blank.
        if (isNear) draw().catch(() => undefined);
        else sheet.replaceChildren();
      },
      { root: sheet.closest(".reader-scroll"), rootMargin: "100% 0px" },
    );
    watcher.observe(sheet);
    return () => watcher.disconnect();
  }, [pdf, number]);

  return (
    <div ref={frame} role="img" aria-label={t().saving.page(number)} style={{ aspectRatio: String(shape) }} />
  );
}
