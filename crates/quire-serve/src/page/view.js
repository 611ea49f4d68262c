// A document's outline, pages and chunks. Its words only ever enter the page as text.

export const byId = (id) => document.getElementById(id);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// A spread of many thousands of items would overflow the stack.
function fill(list, items) {
  list.replaceChildren();
  for (const item of items) list.append(item);
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const percent = (part, whole) => `${(100 * part) / whole}%`;

export class View {
  // `draw` gives a page's picture by its number.
  constructor(records, draw) {
    this.records = records;
    this.draw = draw;
    this.figures = new Map();
    this.texts = [];
    this.addresses = [];
    this.watcher = new IntersectionObserver((seen) => this.drawVisible(seen), { root: byId("pages"), rootMargin: "50%" });
    this.showWarnings();
    this.showPages();
    fill(byId("outline"), records.outline.headings.map((heading) => this.headingItem(heading)));
    fill(byId("chunks"), records.chunks.map((chunk) => this.chunkItem(chunk)));
    byId("download").href = this.addressOf(new Blob([records.markdown], { type: "text/markdown" }));
    byId("download").download = `${records.source}.md`;
    View.setShown(true);
    for (const id of ["pages", "chunks"]) byId(id).scrollTop = 0;
  }

  static setShown(isShown) {
    byId("empty").hidden = isShown;
    document.querySelector("main").hidden = byId("download").hidden = !isShown;
  }

  static citation({ attachment, pages, heading_path, clause }) {
    const onPages = pages.length > 1 ? `pages ${pages[0]}–${pages.at(-1)}` : pages.length && `page ${pages[0]}`;
    const labels = clause.filter((label) => !heading_path.at(-1)?.startsWith(label));
    return [attachment, heading_path.join(" › "), labels.join(" "), onPages].filter(Boolean).join(" · ");
  }

  summary() {
    const { source, outline, chunks } = this.records;
    const pages = outline.page_sizes.length;
    const counts = [pages && counted(pages, "page"), counted(outline.headings.length, "heading"), counted(chunks.length, "chunk")];
    return `${source}: ${counts.filter(Boolean).join(", ")}.`;
  }

  close() {
    this.watcher.disconnect();
    this.addresses.forEach(URL.revokeObjectURL);
    byId("warnings").hidden = true;
    View.setShown(false);
  }

  addressOf(blob) {
    this.addresses.push(URL.createObjectURL(blob));
    return this.addresses.at(-1);
  }

  showWarnings() {
    const { warnings } = this.records;
    const [summary, list] = byId("warnings").children;
    summary.textContent = counted(warnings.length, "warning");
    fill(list, warnings.map(({ page, detail }) => element("li", page ? `Page ${page}: ${detail}` : detail)));
    byId("warnings").hidden = !warnings.length;
  }

  // What cannot be drawn, such as a Word file or an attachment, is shown as its text.
  showPages() {
    const { outline, pages } = this.records;
    const sizes = outline.is_drawn ? outline.page_sizes : [];
    const undrawn = pages.filter((page) => !outline.is_drawn || page.attachment || !page.page);
    this.texts = undrawn.map((page) => ({ page, sheet: element("pre", page.text) }));
    const figures = sizes.map((size, index) => this.figure(index + 1, size));
    fill(byId("pages"), [...figures, ...this.texts.map(({ sheet }) => sheet)]);
  }

  figure(number, [width, height]) {
    const figure = element("figure", element("figcaption", number));
    figure.style.aspectRatio = `${width} / ${height}`;
    figure.dataset.page = number;
    this.figures.set(number, figure);
    this.watcher.observe(figure);
    return figure;
  }

  async drawVisible(seen) {
    for (const { target: figure } of seen.filter((entry) => entry.isIntersecting)) {
      const number = figure.dataset.page;
      this.watcher.unobserve(figure);
      try {
        const src = this.addressOf(await this.draw(number));
        figure.prepend(Object.assign(element("img"), { src, alt: `Page ${number}` }));
      } catch (error) {
        figure.querySelector("figcaption").textContent = `${number}: ${error.message} Convert the file again.`;
      }
    }
  }

  headingItem(heading) {
    const button = element("button", heading.text);
    const boxes = heading.bounds ? [{ page: heading.page, ...heading.bounds }] : [];
    button.style.setProperty("--depth", heading.level - 1);
    button.addEventListener("click", () => {
      this.mark({ ...heading, boxes });
      const index = this.records.chunks.findIndex((chunk) => chunk.char_offset + chunk.char_length > heading.char_offset);
      byId("chunks").children[index]?.scrollIntoView();
    });
    return element("li", button);
  }

  chunkItem(chunk) {
    const facts = [`Chunk ${chunk.index}`, counted(chunk.tokens, "token"), chunk.ocr && `OCR, quality ${chunk.quality}`];
    const button = element("button", element("b", View.citation(chunk)), element("small", facts.filter(Boolean).join(" · ")), chunk.text);
    button.addEventListener("click", () => {
      this.mark(chunk);
      button.setAttribute("aria-current", "true");
    });
    return element("li", button);
  }

  // Marks a chunk's, a heading's or a quotation's words, and nothing else.
  mark(passage) {
    byId("chunks").querySelector("[aria-current]")?.removeAttribute("aria-current");
    for (const mark of byId("pages").querySelectorAll("mark")) mark.replaceWith(...mark.childNodes);
    if (!passage) return;
    if (!passage.attachment) passage.boxes.forEach((box) => this.markBox(box));
    this.texts.forEach((text) => this.markText(text, passage));
    const first = byId("pages").querySelector("mark");
    if (!first) return;
    const pane = byId("pages").getBoundingClientRect();
    byId("pages").scrollBy(0, first.getBoundingClientRect().top - pane.top - pane.height / 4);
  }

  markBox({ page, left, top, right, bottom }) {
    if (!this.figures.has(page)) return;
    const [width, height] = this.records.outline.page_sizes[page - 1];
    const mark = element("mark");
    Object.assign(mark.style, {
      left: percent(left, width),
      top: percent(top, height),
      width: percent(right - left, width),
      height: percent(bottom - top, height),
    });
    this.figures.get(page).append(mark);
  }

  markText({ page, sheet }, { char_offset, char_length }) {
    const start = Math.max(char_offset - page.char_offset, 0);
    const end = Math.min(char_offset + char_length - page.char_offset, page.char_length);
    if (start >= end) return;
    // Offsets count code points, and a string's indices do not.
    const letters = Array.from(page.text);
    const slice = (from, to) => letters.slice(from, to).join("");
    sheet.replaceChildren(slice(0, start), element("mark", slice(start, end)), slice(end));
  }
}
