/* The Logs page. */
export const en = {
  'nav.logs': 'Logs',
  'logs.recent': 'Recent log',
  'logs.recent.hint': 'The latest lines since smsbridge started, newest first.',
  'logs.audit': 'Audit log',
  'logs.audit.hint': 'Who did what: the latest 1,000 lines that match, newest first.',
  'logs.search': 'Search the lines',
  'logs.troubles': 'Only errors and warnings',
  'logs.none': 'No line matches',
  'logs.empty': 'Nothing has been logged yet',
  'logs.bundle': 'Support bundle',
  'logs.bundle.saved': 'The bundle is saved. It has no message text, phone number or secret.',
  'logLevel.error': 'Error',
  'logLevel.warning': 'Warning',
};

export const zh = {
  'nav.logs': '日志',
  'logs.recent': '近期日志',
  'logs.recent.hint': 'smsbridge 启动以来的最新日志（英文），最新的在前。',
  'logs.audit': '审计日志',
  'logs.audit.hint': '谁做了什么：符合条件的最近 1000 行（英文），最新的在前。',
  'logs.search': '搜索日志',
  'logs.troubles': '只看错误和警告',
  'logs.none': '没有符合条件的日志',
  'logs.empty': '还没有日志',
  'logs.bundle': '诊断包',
  'logs.bundle.saved': '诊断包已保存，其中不含短信内容、电话号码或密码。',
  'logLevel.error': '错误',
  'logLevel.warning': '警告',
};
