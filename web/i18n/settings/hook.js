export default {
  title: ['Hooks', '钩子'],
  help: '在收到短信、状态变化、来电或出现故障时运行的程序。',
  common: ['command', 'events'],
  settings: {
    command: ['Program', '程序', '必填：要运行的程序。直接运行，不经过 shell。'],
    argument: ['Arguments', '参数', '一个固定参数，排在事件自身的参数之前。'],
    events: ['Events', '事件', '哪些事件会运行此程序。除非有规则调用它，否则必填。'],
    statuses: [
      'Statuses',
      '状态',
      '设置后，只有这些状态会运行此程序。',
      '还需在“事件”中加入 status。',
    ],
    reports: [
      'Reports',
      '状态报告',
      '每收到一份状态报告也运行此程序，与 Gammu 的 RunOnReceive 相同。',
    ],
    troubles: ['Trouble', '故障', '设为 modem_down 时，只有模块停止工作这一种故障会运行此程序。'],
    database: ['Database', '数据库', '设置后，只接收此数据库的事件。'],
    spool: ['Spool', '文件队列', '设置后，在该文件队列写好文件之后运行，并得到文件名。'],
    timeout: ['Time limit', '时限', '超过此时间，程序及其启动的所有进程都会被终止。'],
    attempts: ['Attempts', '尝试次数', '程序持续失败时，同一事件最多运行几次。'],
  },
};
