// A plain script, so that it runs before the first paint.
document.documentElement.dataset.theme =
  localStorage.getItem('smsbridge.theme') ??
  (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
