import { batch, signal } from "@preact/signals";
import { api, bodyOf } from "../api/client";
import { hasCode, ignoreApiError } from "../api/errors";
import type { Article, ListQuery, Match, SearchQuery } from "../api/types";
import { isInScope, timeOf } from "../library/actions";
import { deletedIds, isCurrent, receiveArticles } from "../library/articles";
import { loadArticles, loadedDetail, prefetch } from "../library/contents";
import { storedArticles } from "../offline/download";
import { drawSuggestions, isSuggested } from "../suggestions/drawing";
import type { Anchor, SavedList } from "./saved";

export type Query = ListQuery | SearchQuery;

export const isSearch = (query: Query): query is SearchQuery => "q" in query;
export const keyOf = (query: Query) => JSON.stringify(query);

/**
 * One reading of a view: the articles that had arrived when it was opened, in a fixed order.
 * Marks change rows but never remove them, and later arrivals are only counted.
 */
export class ArticleList {
  readonly ids = signal<number[]>([]);
  readonly total = signal(0);
  readonly arrivals = signal(0);
  readonly isComplete = signal(false);
  readonly failure = signal<unknown>();
  /** The row that the keys act on. */
  readonly cursorId = signal<number>();
  /** Goes up each time the list starts afresh. */
  readonly edition = signal(0);
  matches = new Map<number, Match>();
  anchor?: Anchor;
  maxId?: number;
  #cursor?: string;
  #isFromCopy = false;
  #loading?: Promise<void>;

  constructor(readonly query: Query) {}

  static restore(query: Query, saved: SavedList): ArticleList {
    const list = new ArticleList(query);
    list.ids.value = saved.ids;
    list.total.value = saved.total;
    list.isComplete.value = saved.isComplete;
    list.matches = new Map(saved.matches);
    list.anchor = saved.anchor;
    list.maxId = saved.maxId;
    list.#cursor = saved.cursor;
    return list;
  }

  save(): SavedList | undefined {
    if (this.#isFromCopy || this.maxId === undefined) return undefined;
    return {
      key: keyOf(this.query),
      ids: this.ids.value,
      matches: [...this.matches],
      cursor: this.#cursor,
      maxId: this.maxId,
      total: this.total.value,
      isComplete: this.isComplete.value,
      anchor: this.anchor,
    };
  }

  /** Starts afresh. The rows on show stay until the new ones are here. */
  reload(): Promise<void> {
    return this.#load({ per_page: 50 }, true);
  }

  loadMore(): Promise<void> {
    if (this.#loading || this.isComplete.peek()) return this.#loading ?? Promise.resolve();
    if (this.maxId === undefined) return this.reload();
    return this.#load({ per_page: 100, cursor: this.#cursor, max_id: this.maxId }, false);
  }

  /** Looks past the end again, where undoing a bulk mark may have put articles back. */
  reopen(): void {
    this.isComplete.value = false;
  }

  /** Takes a row out, and returns a function that puts it back. */
  drop(id: number): () => void {
    const index = this.ids.value.indexOf(id);
    if (index < 0) return () => {};
    this.ids.value = this.ids.value.toSpliced(index, 1);
    if (this.cursorId.value === id) this.cursorId.value = this.ids.value[index] ?? this.ids.value.at(-1);
    return () => {
      if (!this.ids.value.includes(id)) this.ids.value = this.ids.value.toSpliced(index, 0, id);
    };
  }

  reconnect(): void {
    if (this.#isFromCopy && !this.anchor && !this.cursorId.peek()) void this.reload();
    else if (this.#isFromCopy || this.failure.peek()) {
      this.reopen();
      void this.loadMore();
    }
    void this.countArrivals();
  }

  async countArrivals(): Promise<void> {
    await this.#loading;
    const { query, maxId } = this;
    if (isSuggested(query) || maxId === undefined) return;
    const page = await this.#fetch({ order: "newest", after_id: maxId, per_page: 10 }).catch(ignoreApiError);
    if (!page || maxId !== this.maxId) return;
    // An empty list has no place to lose.
    if (page.articles.length > 0 && this.ids.peek().length === 0) await this.reload();
    else this.arrivals.value = page.pagination.total_items;
  }

  /** Fetches those of these rows that are unknown or out of date, and drops any that no longer exist. */
  refreshRows(ids: number[]): void {
    const wanted = ids.filter((id) => !isCurrent(id));
    if (wanted.length === 0) return;
    loadArticles(wanted).then(() => {
      const gone = new Set(wanted.filter((id) => loadedDetail(id) === undefined));
      if (gone.size > 0) this.ids.value = this.ids.value.filter((id) => !gone.has(id));
    }, ignoreApiError);
  }

  #load(paging: Pick<ListQuery, "per_page" | "cursor" | "max_id">, isFresh: boolean): Promise<void> {
    const fetchedAt = performance.now();
    this.failure.value = undefined;
    const loading: Promise<void> = this.#fetch(paging)
      .then(({ articles, matches, pagination }) => {
        if (this.#loading !== loading) return;
        this.#loading = undefined;
        this.#isFromCopy = false;
        this.#cursor = pagination.next_cursor ?? this.#cursor;
        this.maxId = pagination.max_id;
        this.matches = new Map([...(isFresh ? [] : this.matches), ...matches]);
        batch(() => {
          receiveArticles(articles, fetchedAt);
          if (isFresh) this.#restart(pagination.total_items, pagination.next_cursor);
          this.#append(articles, pagination.next_cursor === null);
        });
        if (isFresh) prefetch(this.ids.peek().slice(0, 2));
      })
      .catch((error: unknown) => {
        ignoreApiError(error);
        if (this.#loading !== loading) return;
        this.#loading = undefined;
        batch(() => this.#fail(error));
      });
    this.#loading = loading;
    return loading;
  }

  async #fetch(paging: object) {
    if (isSuggested(this.query)) return drawSuggestions();
    const query = { ...this.query, ...paging };
    if (!isSearch(query)) {
      const { data, pagination } = await bodyOf(api.GET("/api/articles", { params: { query } }));
      return { articles: data, matches: [], pagination };
    }
    const { data, pagination } = await bodyOf(api.GET("/api/search", { params: { query } }));
    const matches = data.map(({ id, snippet, marked_title }): [number, Match] => [
      id,
      { snippet, marked_title },
    ]);
    return { articles: data, matches, pagination };
  }

  #fail(error: unknown): void {
    const { query } = this;
    if (this.maxId !== undefined) this.failure.value = error;
    else if (hasCode(error, "UNREACHABLE") && !isSearch(query) && !isSuggested(query))
      this.#fillFromCopy(query, error);
    else {
      this.ids.value = [];
      this.failure.value = error;
    }
  }

  #fillFromCopy(query: ListQuery, error: unknown): void {
    const direction = query.order === "oldest" ? 1 : -1;
    const isBySaving = query.filter === "saved" || query.filter === "archived";
    // An article that was saved offline has no time yet, and is the newest.
    const savedAt = ({ saved_at }: Article) => (saved_at ? Date.parse(saved_at) : Number.MAX_SAFE_INTEGER);
    const time = isBySaving ? savedAt : timeOf;
    const articles = storedArticles()
      .filter((article) => isInScope(article, query))
      .sort((a, b) => direction * (time(a) - time(b) || a.id - b.id));
    if (articles.length === 0) {
      this.failure.value = error;
      return;
    }
    this.#isFromCopy = true;
    this.maxId = Math.max(...articles.map(({ id }) => id));
    this.#append(articles, true);
  }

  #restart(total: number, cursor: string | null): void {
    this.#cursor = cursor ?? undefined;
    this.anchor = undefined;
    this.ids.value = [];
    this.total.value = total;
    this.arrivals.value = 0;
    this.edition.value++;
  }

  #append(articles: Article[], isLast: boolean): void {
    const added = articles.map(({ id }) => id).filter((id) => !deletedIds.has(id));
    this.ids.value = [...new Set([...this.ids.value, ...added])];
    this.isComplete.value = isLast;
  }
}
