'use strict';

// What every page's script can use.
const page = {
  data: JSON.parse(document.getElementById('page-data').textContent),

  colors: {plain: '#3b74c4', bad: '#d1382b', warn: '#e09b1a', good: '#2e9656', muted: '#8a94a3'},

  // Draws an ECharts option in the element with this id. Give formatters as functions: a string
  // formatter is a template, and in a tooltip it is HTML.
  chart(id, option) {
    const chart = echarts.init(document.getElementById(id), null, {renderer: 'svg'});
    chart.setOption({animation: false, color: Object.values(page.colors), ...option});
    window.addEventListener('resize', () => chart.resize());
    return chart;
  },

  // An option's tooltip. `lines` takes ECharts' parameters and returns strings, shown as text.
  tooltip(lines, trigger = 'item') {
    const formatter = (parameters) => {
      const box = document.createElement('div');
      box.style.cssText = 'max-width: 480px; white-space: pre-wrap; overflow-wrap: anywhere';
      box.textContent = lines(parameters).join('\n');
      return box;
    };
    return {trigger, confine: true, formatter};
  },

  bytes(value) {
    const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
    const unit = value < 1024 ? 0 : Math.floor(Math.log2(value) / 10);
    return `${Number((value / 1024 ** unit).toFixed(1))} ${units[unit]}`;
  },

  count(value) {
    return value.toLocaleString('en-US');
  },
};
