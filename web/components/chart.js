/*
 * Counts over time. The scale starts at zero; the point that is still filling is drawn apart, and
 * the time before anything was recorded is shaded. Positions across are percentages, so the chart fits
 * any width without being measured, and its text is never stretched.
 */
import { h } from './dom.js';
import { card } from './ui.js';
import { clock, number, t, term } from '../i18n/words.js';

/** @typedef {{ name: string, label: string, values: number[] }} Layer */
/** @typedef {{ start: number, step: number, since: number }} Span In milliseconds. */
/** @typedef {{ names: string[], per: string, ended: boolean }} Calendar A name for each point. */

const HEIGHT = 168;
const TICK_MINUTES = [1, 15, 360];

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Whole, round steps from zero to `most` or just above. @param {number} most */
function scaleTicks(most) {
  const rough = Math.max(most, 4) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return Array.from({ length: Math.ceil(Math.max(most, 4) / step) + 1 }, (_, i) => i * step);
}

/** Round times on the reader's clock. @param {number} start @param {number} length */
function timeTicks(start, length) {
  const every = 60_000 * (TICK_MINUTES.find((each) => length <= each * 360_000) ?? 1440);
  const zone = new Date(start).getTimezoneOffset() * 60_000;
  const first = Math.ceil((start - zone) / every) * every + zone;
  return Array.from(
    { length: Math.ceil((start + length - first) / every) },
    (_, i) => first + i * every,
  );
}

/** Where each label goes, from 0 to 1.
 * @param {Span | Calendar} span @param {number} count @returns {[number, string][]} */
function axisLabels(span, count) {
  if ('names' in span) {
    const every = Math.ceil(count / 4);
    return span.names.flatMap((name, i) =>
      i % every === Math.floor(every / 2) ? [[(i + 0.5) / count, name]] : [],
    );
  }
  const length = count * span.step;
  return timeTicks(span.start, length).map((at) => [(at - span.start) / length, clock(at, false)]);
}

/** @param {Span | Calendar} span @param {number | null} chosen */
function periodText(span, chosen) {
  if ('names' in span) return chosen === null ? span.per : span.names[chosen];
  const { start, step } = span;
  const at = (/** @type {number} */ index) => clock(start + index * step, step < 60_000);
  return chosen === null
    ? term('chart.per', String(step / 1000))
    : `${at(chosen)}–${at(chosen + 1)}`;
}

/** @param {number} share */
const percent = (share) => `${(100 * share).toFixed(3)}%`;

/** @param {Layer[]} layers @param {(value: number) => number} y @param {boolean} ended */
function bars(layers, y, ended) {
  const count = layers[0].values.length;
  return layers.map(({ name, values }, level) =>
    h(
      'g',
      { class: name },
      values.map((value, i) => {
        const below = sum(layers.slice(0, level).map((layer) => layer.values[i]));
        return (
          value > 0 &&
          h('rect.bar', {
            class: !ended && i === count - 1 && 'filling',
            x: percent((i + 0.14) / count),
            width: percent(0.72 / count),
            y: y(below + value),
            height: y(below) - y(below + value),
          })
        );
      }),
    ),
  );
}

/** @param {Layer[]} layers @param {(value: number) => number} y @param {number} from */
function lines(layers, y, from) {
  const count = layers[0].values.length;
  return h(
    'svg',
    {
      viewBox: `0 0 ${count} ${HEIGHT}`,
      preserveAspectRatio: 'none',
      height: HEIGHT,
      'aria-hidden': true,
    },
    layers.map(({ name, values }) => {
      const points = values.map((value, i) => `${i + 0.5},${y(value)}`).slice(from);
      const full = points.slice(0, -1).join(' ');
      return h(
        'g',
        { class: name },
        points.length > 2 &&
          h('polygon.area', { points: `${from + 0.5},${HEIGHT} ${full} ${count - 1.5},${HEIGHT}` }),
        h('polyline.line', { points: full }),
        h('polyline.line.filling', { points: points.slice(-2).join(' ') }),
        // A line needs two points, so the newest ones are marked by lines of no length.
        points.length <= 2 && points.map((at) => h('polyline.line.dot', { points: `${at} ${at}` })),
      );
    }),
  );
}

export class Chart {
  /** @type {number | null} The point under the pointer, or chosen with the arrow keys. */
  #chosen = null;

  /** @param {'bars' | 'lines'} kind */
  constructor(kind) {
    this.kind = kind;
  }

  /** @param {number} count */
  #handlers(count) {
    /** @param {number} index */
    const choose = (index) => {
      this.#chosen = Math.max(0, Math.min(count - 1, index));
    };
    const point = (/** @type {PointerEvent} */ event) => {
      const box = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
      choose(Math.floor((count * (event.clientX - box.left)) / box.width));
    };
    const leave = () => {
      this.#chosen = null;
    };
    return {
      onpointermove: point,
      onpointerdown: point,
      onmouseleave: leave,
      onblur: leave,
      onkeydown: (/** @type {KeyboardEvent} */ { key }) => {
        const move = Number(key === 'ArrowRight') - Number(key === 'ArrowLeft');
        if (move) choose((this.#chosen ?? count) + move);
      },
    };
  }

  /** @param {string} title @param {Layer[]} layers @param {Span | Calendar} span */
  #plot(title, layers, span) {
    const count = layers[0].values.length;
    const stacks = layers[0].values.map((_, i) => sum(layers.map(({ values }) => values[i])));
    const heights = this.kind === 'bars' ? stacks : layers.flatMap(({ values }) => values);
    const ticks = scaleTicks(Math.max(...heights));
    const y = (/** @type {number} */ value) => HEIGHT * (1 - value / ticks[ticks.length - 1]);
    const unrecorded = 'since' in span ? Math.floor((span.since - span.start) / span.step) : 0;
    const before = Math.max(0, Math.min(count - 1, unrecorded));
    const band = (/** @type {number} */ from, /** @type {number} */ points) => ({
      x: percent(from / count),
      width: percent(points / count),
      height: HEIGHT,
    });
    const label = t('chart.label', { title });
    return h(
      'svg.plot',
      { height: HEIGHT, tabindex: 0, role: 'img', 'aria-label': label, ...this.#handlers(count) },
      h('rect.unrecorded', band(0, before)),
      ticks.map((tick) => [
        h('line.rule', { x2: '100%', y1: y(tick), y2: y(tick) }),
        h('text.value', { x: -8, y: y(tick) + 4 }, number(tick)),
      ]),
      axisLabels(span, count).map(([share, text]) =>
        h('text', { x: percent(share), y: HEIGHT + 18 }, text),
      ),
      before > count * 0.4 &&
        h('text', { x: percent(before / count / 2), y: 20 }, t('chart.unrecorded')),
      this.#chosen !== null && h('rect.cursor', band(this.#chosen, 1)),
      this.kind === 'bars'
        ? bars(layers, y, 'ended' in span && span.ended)
        : lines(layers, y, before),
    );
  }

  /** The legend has the totals, or the chosen point.
   * @param {string} title @param {Layer[]} layers @param {Span | Calendar} span */
  view(title, layers, span) {
    const chosen = this.#chosen;
    const keys = layers.map(({ name, label, values }) => {
      const shown = chosen === null ? sum(values) : (values[chosen] ?? 0);
      return h('span.key', { class: name }, `${label} `, h('strong', null, number(shown)));
    });
    const live = { 'aria-live': chosen === null ? 'off' : 'polite' };
    return card(
      title,
      h('span.muted', live, periodText(span, chosen)),
      h('figure.chart', null, this.#plot(title, layers, span), h('figcaption', live, keys)),
    );
  }
}
