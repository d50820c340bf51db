export default {
  title: ['Service', '服务'],
  help: '服务进程及其自身的文件。',
  common: ['log_level', 'trouble_after'],
  settings: {
    state_dir: [
      'State folder',
      '状态目录',
      '保存本节点的本地发送记录和标识的目录，会自动创建并对其他用户关闭。同一时间只能有一个服务使用。',
    ],
    log_level: ['Log level', '日志级别', '日志的详细程度。'],
    stop_timeout: [
      'Wait when stopping',
      '停止等待时间',
      '停止服务时，等待正在发送的短信和正在运行的钩子的最长时间。',
    ],
    node_timeout: [
      'Node time-out',
      '节点超时',
      '本节点沉默多久后，其他节点认定它已失效。必须长于 `look_ahead`。',
      '必须长于发送设置中的“预取时长”（look_ahead）。',
    ],
    trouble_after: [
      'Report trouble after',
      '故障通知延迟',
      '问题持续多久后才通知 Webhook 和钩子。',
    ],
    allow_editing: [
      'Allow editing',
      '允许在线编辑',
      '是否允许管理员通过控制台和 API 修改配置文件。如果由其他工具管理该文件，请关闭。',
    ],
  },
};
