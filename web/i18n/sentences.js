/*
 * The service's sentences about settings, databases and links, in Chinese. Each key is a format of
 * the C source, and {1} is what filled its first gap. What fills a gap is looked up in turn.
 */

/** @type {Record<string, string>} */
export const SENTENCES = {
  // A value that a setting does not take.
  'this is not a regular expression: %s': '这不是有效的正则表达式（{1}）',
  'there is no field {{%s}}; there are: %s': '没有 {{{1}}} 这个字段。可用的字段：{2}',
  'after the | in {{%s}}, only html may stand': '{{{1}}} 中的 | 之后只能写 html',
  'a {{field}} can stand only after the host': '字段只能写在主机名之后',
  'write a type such as application/json or text/plain':
    '请填写 application/json 或 text/plain 这样的类型',
  'write smtp://host:587, or smtps://host:465': '请填写 smtp://主机:587 或 smtps://主机:465',
  'give the account in the settings user and password': '账户请填在“用户名”和“密码”中',
  'write a bare address, as in name@example.org': '请只填写邮箱地址，例如 name@example.org',
  'write http://host/ or https://host/path, with no password and no query':
    '请填写 http://主机/ 或 https://主机/路径，不带密码和查询参数',
  'write smpp://SYSTEM_ID@host:2775, or smpps:// for TLS':
    '请填写 smpp://账号@主机:2775；使用 TLS 时以 smpps:// 开头',
  'the password does not belong in the URL; give it a line of its own, password = ...':
    '密码不能写在地址中，请填在“密码”中',
  'write each host as HOST or HOST:PORT, with commas between':
    '每个主机写成“主机”或“主机:端口”，用逗号分隔',
  'a sender is a number without spaces, or a name of at most %d ASCII characters':
    '请填写不带空格的号码，或最多 {1} 个 ASCII 字符的名称',
  'a sender is one number or name, or its beginning and a *':
    '每项是一个号码或名称，或者其开头部分加上 *',
  'it has at most %d bytes': '最长 {1} 字节',
  'it may have at most %d bytes': '最长 {1} 字节',
  'write a number up to %lu, in decimal or after 0x in hex':
    '请填写不超过 {1} 的十进制数，或以 0x 开头的十六进制数',
  "a name is one word of letters, digits, '_', '-' and '.', such as office-1":
    '名称只能包含文字、数字和“_”“-”“.”，不能有空格',
  "'%.30s' is not a prefix; write the first digits, with commas between prefixes, as in +1, +447, 07":
    '“{1}”不是号码前缀。请填写号码的前几位，用逗号分隔，例如 +86, 138',
  'a name needs more than dots': '名称不能只由点号组成',
  'write what you would type in the menu, as in 1, 2': '请填写在菜单中依次输入的内容，例如 1, 2',
  'the number has letters in it': '号码中含有字母',
  'the number has a sign in it that no phone number has': '号码中含有电话号码不该有的符号',
  'the number has too few digits: %u, and it needs at least %u': '号码至少需要 {2} 位',
  'the number has too many digits: %u, and it may have %u': '号码最多 {2} 位',
  'the console can be turned off only in the file': '控制台只能在配置文件中关闭',
  'the console could not open there': '控制台无法使用此地址',

  // Settings that do not fit each other.
  'there is no [%s %s]; did you mean %s?': '没有 [{1} {2}]，您要填的是否是 {3}？',
  'there is no [%s %s]; add it, or name another': '没有 [{1} {2}]。请先添加，或改填其他名称',
  'a modem is named %s too, and a route could mean either; rename one':
    '已有短信模块名为 {1}，请换一个名称',
  '[webhook %s] needs a secret of at least %d characters, to sign with':
    '请填写至少 {2} 个字符的签名密钥',
  '[rule %s] does nothing; give it reply, forward, email, webhook, hook or drop':
    '规则至少要有一项动作：回复、转发、邮件、Webhook 或丢弃',
  'there are several databases, so [%s %s] must say which gets its incoming messages, as in inbox = %s':
    '有多个数据库，请选择由哪一个接收 {2} 收到的短信',
  '[%s %s] needs its events, or a rule that calls it': '[{1} {2}] 需要设置“事件”，或者由规则调用',
  '[%s %s] hears only of another database': '[{1} {2}] 只接收另一个数据库的事件',
  'set content_type instead, as it also decides how fields are escaped':
    '请改用“内容类型”，因为它还决定字段如何转义',
  '[smpp %s] %s': '{1} {2}',
  'needs its url, as in smpp://SYSTEM_ID@host:2775': '需要地址，例如 smpp://账号@主机:2775',
  'has a password of more than 63 bytes': '的密码超过了 63 字节',
  'has a ca_file, but does not use TLS; begin its url with smpps://':
    '设置了信任的证书，地址须以 smpps:// 开头',
  'has a receive_port, which needs bind = pair': '设置了接收端口，绑定方式须为 pair',
  '%s still names it; change that first': '{1} 仍在使用它，请先修改那里',
  '%s would then be wrong: %s': '这样 {1} 就会出错：{2}',
  '[webhook %s] would then get every message; set its events first':
    '这样 Webhook {1} 就会收到所有短信。请先设置它的“事件”',
  'the file has no [%s %s]': '配置文件中已没有 [{1} {2}]',

  // The test of a database.
  'host %s is away': '无法连接主机 {1}',
  'check url and password, and that the database can be reached':
    '请检查地址和密码，并确认网络可达',
  'there is no table %s, or this account has no right on it; letter case counts':
    '没有表 {1}，或此账户无权访问它。表名区分大小写',
  'table %s has no column %s; letter case may count': '表 {1} 没有列 {2}。列名可能区分大小写',
  'there are no tables yet': '还没有所需的表',
  'smsbridge has no tables of its own yet': 'smsbridge 还没有自己的表',
  'the tables need upgrading': '表需要升级',
  "run 'smsbridge migrate', or have an administrator apply what 'smsbridge migrate --print' gives":
    '请运行“smsbridge migrate”，或请管理员执行“smsbridge migrate --print”给出的语句',
  'smsbridge needs %s': 'smsbridge 需要权限 {1}',
  "'smsbridge migrate --print --from %d --user USER' shows the tables and grants that are needed":
    '“smsbridge migrate --print --from {1} --user 用户”可列出所需的表和权限',
  "the console, the API and 'smsbridge send' also need %s": '控制台和 API 还需要权限：{1}',
  '%d waiting row(s) would go out; %d more are past max_age or their own time, and would expire':
    '有 {1} 条待发短信将被发出；另有 {2} 条已超过期限，将标记为过期',
  '%d row(s) were left in flight by another gateway. They may have gone out, so they are not sent; to send one, SET %s':
    '有 {1} 条短信被其他网关留在发送中。它们可能已经发出，因此不会再发；如需发送，请执行 SET {2}',
  'this index would make polling cheaper, and resends prompt: %s':
    '建议添加此索引，以减轻查询负担：{1}',
  '%d row(s) have no key, or that of another row; set key_column to a column that is unique and never NULL':
    '有 {1} 行的主键为空或重复。请把“主键列”设为唯一且非空的列',
  "%d row(s) wait for a route that is no modem or group of this database, such as '%s'; give a modem or group that %s, or change the rows":
    '有 {1} 条短信的路由（例如“{2}”）不是此数据库的模块或分组。请把某个模块或分组的 {3} 设为该值，或修改这些行',
  'writes are tried only on upgraded tables; check again then':
    '表升级之后才能测试写入，届时请再测试',
  '%s; to fix it, %s': '{1}。解决办法：{2}',
  'claiming a row would fail': '领取短信时会失败',
  "writing back '%s' from modem %s would fail": '回写模块 {2} 的状态 {1} 时会失败',
  'receiving from %s through modem %s would fail': '通过模块 {2} 接收 {1} 的短信时会失败',
  'give this account that right, or a policy that allows it': '为此账户授予该权限或相应的策略',
  'give that column a default, or let it take NULL': '为该列设置默认值，或允许其为 NULL',
  'widen that column': '加宽该列',
  'give that column a type that takes the value, or configure another value or column':
    '把该列改为能容纳此值的类型，或改用其他值或列',
  'drop that unique key, as such values repeat': '删除该唯一键，因为这类值会重复',
  'let that constraint allow the value, or configure one that it allows':
    '让该约束允许此值，或改用它允许的值',
  'change the trigger or rule that refuses this write': '修改拒绝此次写入的触发器或规则',
  'claim and write-back were not tried, as %s has no row to try them on, and takes none from smsbridge; check again when a row waits':
    '{1} 中没有可供测试的行，因此未测试领取和回写。有待发短信时请再测试',
  'no write was tried, as a trigger on %s might act outside the database':
    '{1} 的触发器可能影响数据库之外的系统，因此未测试写入',
  'no write was tried, as %s is a view, and it might leave a trace in the tables behind it':
    '{1} 是视图，写入可能在其基表中留下痕迹，因此未测试写入',
  "longer senders' numbers would be cut to %d characters; widen the inbox's column for them to %d":
    '较长的发件号码会被截为 {1} 个字符。请把该列加宽到 {2}',
  'received texts would be cut to %d characters': '收到的短信会被截为 {1} 个字符',

  // Why a port or a link does not open.
  '%s is not there; is the modem plugged in?': '{1} 不存在，模块是否已插好？',
  'cannot open %s: %s': '无法打开 {1}：{2}',
  "may not open %s: not in group %s; add the service's user to it":
    '无权打开 {1}。请把服务所用的用户加入 {2} 组',
  'may not open %s: check its owner and mode': '无权打开 {1}。请检查它的属主和权限',
  'may not open %s: the container or the unit forbids this device':
    '无权打开 {1}。容器或 systemd 单元禁止使用此设备',
  "the kernel has %s, but /dev lacks it; a container needs the host's /dev":
    '内核中有 {1}，但 /dev 中没有。容器需要使用宿主机的 /dev',
  'port is held by another [modem] section: %s': '端口 {1} 已被另一个短信模块配置占用',
  'port is held by another program: %s': '端口 {1} 已被其他程序占用',
  'port is held by another program or [modem] section: %s':
    '端口 {1} 已被其他程序或另一个短信模块配置占用',
  'port is held by %s (process %ld): %s': '端口 {3} 已被 {1}（进程 {2}）占用',
  'port is held by %s: %s; %s': '端口 {2} 已被 {1} 占用。{3}',
  'port is held, probably by %s: %s; %s': '端口 {2} 已被占用，可能是 {1}。{3}',
  "'sudo smsbridge scan' says how to keep it off the modem":
    '运行“sudo smsbridge scan”可查看避免方法',
  'no port has the modem with IMEI %s; is it plugged in?':
    '在任何端口上都没有找到 IMEI 为 {1} 的模块，是否已插好？',
  "the host's name is not found; check url": '找不到该主机名，请检查地址',
  'it takes no connection; check url, and the network': '对方不接受连接，请检查地址和网络',
  'the centre closed the connection': '短信中心关闭了连接',
  'the centre no longer answers': '短信中心不再应答',
  'the connection broke': '连接中断',
  'the centre refused the bind with status 0x%02lX: %s; %s':
    '短信中心拒绝登录，状态码 0x{1}：{2}。{3}',
  'the password is wrong': '密码错误',
  'the system id is wrong': '账号错误',
  'the account is already bound': '该账号已在别处登录',
  'check password, and the system id in url': '请检查密码和地址中的账号',
  'stop the other program that uses it, or ask the carrier for more binds':
    '请停止使用该账号的其他程序，或向运营商申请更多连接',
};

/** What Linux says. These are not in our source. @type {Record<string, string>} */
const SYSTEM = {
  'Address already in use': '地址已被占用',
  'Cannot assign requested address': '本机没有这个地址',
  'Connection refused': '连接被拒绝',
  'Device or resource busy': '设备正被占用',
  'No such file or directory': '文件或设备不存在',
  'Permission denied': '没有权限',
  'Read-only file system': '文件系统只读',
};

export const GAP = /%[\d.l]*[sduX]/g;

/** @param {string} format */
function patternOf(format) {
  const literal = format.replace(/[$()*+?[\\\]^{|}]|\.(?!\d+s)/g, '\\$&');
  const gaps = literal.replace(GAP, (gap) => (gap.endsWith('s') ? '(.*?)' : '([\\dA-F]+)'));
  return new RegExp(`^${gaps}$`);
}

const PATTERNS = Object.entries({ ...SENTENCES, ...SYSTEM }).map(([format, chinese]) => ({
  pattern: patternOf(format),
  chinese,
}));

/** Undefined if no part of it is known. @param {string} text @returns {string | undefined} */
export function inChinese(text) {
  for (const { pattern, chinese } of PATTERNS) {
    const gaps = pattern.exec(text);
    if (gaps) return chinese.replace(/\{(\d)\}/g, (_, n) => inChinese(gaps[n]) ?? gaps[n]);
  }
  // The service joins sentences: "CONTEXT: CAUSE; ADVICE".
  const [, first, mark, rest] = /^(.*?)([:;]) (.*)$/.exec(text) ?? [];
  if (!mark) return undefined;
  const parts = [inChinese(first), inChinese(rest)];
  if (!parts.some(Boolean)) return undefined;
  return `${parts[0] ?? first}${mark === ':' ? '：' : '；'}${parts[1] ?? rest}`;
}
