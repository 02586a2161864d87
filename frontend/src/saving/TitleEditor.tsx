import type { Article } from "../api/types";
import { t } from "../i18n";
import { Dialog } from "../ui/Dialog";
import { Field, Form, FormActions, type Values } from "../ui/Form";
import { closeOverlay } from "../ui/overlay";
import { retitle } from "./pages";

export function TitleEditor({ article }: { article: Article }) {
  async function save(values: Values): Promise<void> {
    const title = values("title").trim();
    if (title && title !== article.title) retitle(article, title);
    closeOverlay();
  }
  return (
    <Dialog title={t().saving.editTitle}>
      <Form onSubmit={save}>
        <Field
          name="title"
          label={t().saving.title}
          defaultValue={article.title}
          maxLength={1000}
          required
          autofocus
        />
        <FormActions submit={t().app.save} />
      </Form>
    </Dialog>
  );
}
