import { useLayoutEffect, useRef } from "preact/hooks";
import Plot from "uplot";
import "uplot/dist/uPlot.min.css";
import { COLORS } from "../../film/colors";
import type { ChartPanel } from "../../python/messages";
import { theme } from "../../ui/theme";

const HEIGHT = 130;

export default function Chart({ chart }: { chart: ChartPanel }) {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<Plot | null>(null);
  const colors = theme.value;
  const names = chart.series.map(([name]) => name);
  const data: Plot.AlignedData = [chart.x, ...chart.series.map(([, values]) => values)];

  useLayoutEffect(() => {
    const element = holder.current as HTMLElement;
    const axis = {
      stroke: colors.muted,
      font: `10px ${colors.font}`,
      grid: { stroke: colors.line, width: 1 },
      ticks: { show: false },
    };
    const lines = names.map((label, index) => ({
      label,
      stroke: COLORS[index % COLORS.length],
      width: 1.5,
    }));
    const options = {
      width: element.clientWidth,
      height: HEIGHT,
      scales: { x: { time: false } },
      axes: [
        { ...axis, size: 22 },
        { ...axis, size: 44 },
      ],
      series: [{}, ...lines],
      legend: { show: names.length > 1, live: false },
      cursor: { show: false },
    };
    const made = new Plot(options, data, element);
    plot.current = made;
    const observer = new ResizeObserver(() =>
      made.setSize({ width: element.clientWidth, height: HEIGHT }),
    );
    observer.observe(element);
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [colors, JSON.stringify(names)]);
  useLayoutEffect(() => plot.current?.setData(data), [chart]);

  const latest = chart.series.map(
    ([name, values]) => `${name} ends at ${values.at(-1) ?? "nothing"}`,
  );
  return <div class="chart" ref={holder} role="img" aria-label={latest.join(", ")} />;
}
