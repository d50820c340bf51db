export default {
  title: ['Sending', '发送'],
  help: '适用于所有待发短信的规则。',
  common: [
    'country_code',
    'allowed_prefixes',
    'window',
    'max_age',
    'recipient_limit',
    'recipient_period',
  ],
  settings: {
    max_parts: ['Most parts', '最多分段数', '需要更多分段才能发完的短信将失败。'],
    max_age: [
      'Give up after',
      '有效期',
      '没有 `expires_at` 的短信，到期后超过这段时间仍未发出即过期。',
    ],
    max_attempts: ['Attempts', '尝试次数', '每个分段最多尝试发送的次数。'],
    on_doubt: [
      'When in doubt',
      '结果不明时',
      '无法确定是否已发出时的处理：`unknown` 标记为结果未知；`resend` 重发，对方可能收到两次。',
    ],
    urgent_priority: [
      'Urgent from priority',
      '紧急优先级',
      '优先级达到此值的短信不受发送时段限制；只有一个模块且它故障时也会继续尝试。',
    ],
    language: ['National language', '国家语言表', '在能减少分段数时使用的国家语言字符表。'],
    country_code: [
      'Country code',
      '国家代码',
      '本地的国家代码，例如 86，使国内号码能匹配国际前缀。',
      '请填写国家代码，例如 1、44 或 86。',
    ],
    allowed_prefixes: [
      'Allowed prefixes',
      '允许的号码前缀',
      '设置后，发往其他号码的短信将失败。',
      '请填写号码的前几位，多个前缀用逗号分隔，例如 +86, 138。',
    ],
    window: [
      'Sending times',
      '发送时段',
      '非紧急短信可以发送的时段，按本机当地时间计。未设置时不限。',
    ],
    recipient_limit: [
      'Limit per recipient',
      '单个号码限额',
      '在 `recipient_period` 内发给同一号码的最多条数，超出的短信将失败。0 表示不限。',
    ],
    recipient_period: ['Period of that limit', '限额周期', '`recipient_limit` 的统计周期。'],
    look_ahead: [
      'Claim ahead',
      '预取时长',
      '单个节点提前领取多长时间的任务，以便数据库中断时继续发送。',
      '必须短于服务设置中的“节点超时”（node_timeout）。',
    ],
    look_ahead_rows: ['Rows claimed ahead', '预取行数', '从一个数据库最多提前领取的行数。'],
    report_timeout: [
      'Wait for reports',
      '等待状态报告的时间',
      '已完成的短信在本地发送记录中保留多久，以等待状态报告。',
    ],
  },
};
