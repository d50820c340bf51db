/* The sign-in page, and the fields that it shares with others. */
export const en = {
  'login.name': 'User name',
  'login.password': 'Password',
  'login.getLink':
    'The first administrator is made with a one-time link. To get one, open “smsbridge” in the gateway’s Start menu, or on Linux run',
  'login.first': 'Welcome to smsbridge',
  'login.first.text': 'Choose a name and a password for the first administrator.',
  'login.first.go': 'Create and go on',
  'ended.restart': 'smsbridge was restarted, which signs everyone out. Sign in again.',
  'ended.changed': 'Your account or its password was changed. Sign in again.',
  'ended.timeout': 'Your session has ended. Sign in again.',
  'reason.bad_link':
    'This link does not work any more. A link ends after an hour, at a restart, and when a newer one is made.',
  'reason.set_up_already':
    'There is an administrator already, so this link does not work any more. Sign in.',
  'entry.name.hint': 'Latin letters, digits and . _ @ -',
  'entry.password.hint': 'At least 10 characters.',
  'entry.again': 'The password again',
  'entry.differ': 'The two passwords differ.',
  'entry.copy': 'Copy',
  'entry.copied': 'Copied.',
  'entry.notCopied': 'The browser did not allow copying. Select the text, and copy it yourself.',
  'reason.account_name': 'Use up to 63 Latin letters, digits and . _ @ -, with no spaces.',
  'reason.password_length': 'A password needs at least 10 characters, and at most 1,024 bytes.',
  'reason.name_taken': 'This name is taken. Choose another one.',
};

export const zh = {
  'login.name': '用户名',
  'login.password': '密码',
  'login.getLink':
    '第一位管理员需通过一次性链接创建。请在网关主机的“开始”菜单中打开“smsbridge”获取链接；Linux 上请运行',
  'login.first': '欢迎使用 smsbridge',
  'login.first.text': '请为第一位管理员设置用户名和密码。',
  'login.first.go': '创建并继续',
  'ended.restart': 'smsbridge 已重启，所有用户都已退出。请重新登录。',
  'ended.changed': '您的账号或密码已被修改。请重新登录。',
  'ended.timeout': '登录已过期，请重新登录。',
  'reason.bad_link': '此链接已失效。链接在一小时后、服务重启后或生成新链接后即失效。',
  'reason.set_up_already': '管理员已经创建，此链接不再有效。请直接登录。',
  'entry.name.hint': '可使用英文字母、数字和 . _ @ -',
  'entry.password.hint': '至少 10 个字符。',
  'entry.again': '再次输入密码',
  'entry.differ': '两次输入的密码不一致。',
  'entry.copy': '复制',
  'entry.copied': '已复制。',
  'entry.notCopied': '浏览器不允许复制。请选中文字后手动复制。',
  'reason.account_name': '请使用英文字母、数字和 . _ @ -，不含空格，最多 63 个字符。',
  'reason.password_length': '密码至少 10 个字符，最多 1024 字节。',
  'reason.name_taken': '该名称已被使用，请换一个。',
};
