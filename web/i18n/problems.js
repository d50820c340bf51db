/* The status's problems, by their code, and what to do about each. */
export const en = {
  'problem.modem_absent': 'Modem {name} cannot be found',
  'advice.modem_absent': 'Check its cable and power, and that no other program has its port open.',
  'problem.modem_starting': 'Modem {name} is starting',
  'advice.modem_starting': 'This usually takes less than a minute.',
  'problem.modem_sim_trouble': 'Modem {name} cannot use its SIM',
  'advice.modem_sim_trouble':
    'Check that the SIM is inserted properly, and that its PIN in the configuration is right.',
  'problem.modem_unregistered': 'Modem {name} has no network',
  'advice.modem_unregistered':
    'Check the antenna and the coverage, and that the SIM is still active.',
  'problem.modem_silent': 'Modem {name} does not answer',
  'advice.modem_silent':
    'smsbridge keeps trying to restart it. If this lasts, unplug it and plug it in again.',
  'problem.modem_paused': 'Modem {name} is paused',
  'advice.modem_paused': 'It sends nothing until an administrator resumes it.',
  'problem.modem_limited': 'Modem {name} has used up its quota',
  'advice.modem_limited':
    'It goes on by itself when the quota allows. To send more, raise the limit or add a SIM.',
  'problem.modem_failing': 'Modem {name} keeps failing to send',
  'advice.modem_failing':
    'Check the credit of its SIM, for instance by USSD, and that the operator has not barred ' +
    'it.',
  'problem.credit_low': 'Modem {name} is low on credit',
  'advice.credit_low': 'Top up its SIM before messages begin to fail. Then check the credit again.',
  'problem.credit_unreadable': 'The credit of modem {name} cannot be read from the reply',
  'advice.credit_unreadable':
    'No amount was found in the network’s reply. Compare the reply with “credit_pattern” and “credit_decimal_mark”.',
  'problem.credit_unanswered': 'The credit check of modem {name} got no reply',
  'advice.credit_unanswered':
    'It is tried again. Check “credit_ussd”, and that the network offers USSD to this modem.',
  'problem.modem_refused': 'Modem {name} is not let in',
  'advice.modem_refused': 'Check its account and password.',
  'linkProblem.modem_absent': 'Link {name} cannot reach its centre',
  'linkAdvice.modem_absent':
    'Check the host and the port in its “url”, and the network. It keeps trying.',
  'linkProblem.modem_starting': 'Link {name} is connecting',
  'linkProblem.modem_silent': 'The centre of link {name} does not answer',
  'linkAdvice.modem_silent': 'It connects again by itself. If this lasts, ask the provider.',
  'linkProblem.modem_refused': 'The centre does not let link {name} in',
  'linkAdvice.modem_refused':
    'Check its system id and password, and that the provider allows this machine’s address.',
  'linkProblem.modem_paused': 'Link {name} is paused',
  'linkProblem.modem_limited': 'Link {name} has used up its quota',
  'linkProblem.modem_failing': 'Link {name} keeps failing to send',
  'linkAdvice.modem_failing':
    'Check the credit of its account, and that the provider allows its sender id.',
  'problem.database_connecting': 'Database {name} is being connected',
  'advice.database_connecting': 'This usually takes a few seconds.',
  'problem.database_host_down': 'A host of database {name} is unreachable',
  'advice.database_host_down':
    'Another host is doing the work. Bring this one back, so that there is a spare.',
  'problem.messages_failing': '{n} messages of database {name} have recently failed or not arrived',
  'advice.messages_failing':
    'That is a quarter or more of what was tried. Each message gives its reason.',
  'problem.daily_limit_reached': 'Database {name} has reached its daily limit',
  'advice.daily_limit_reached':
    'Its messages wait until tomorrow. To send them now, raise limit_per_day and reload.',
  'problem.monthly_limit_reached': 'Database {name} has reached its monthly limit',
  'advice.monthly_limit_reached':
    'Its messages wait until next month, and may expire. To send them now, raise limit_per_month and reload.',
  'problem.certificate_refused': 'The new HTTPS certificate cannot be used',
  'advice.certificate_refused':
    'The old one stays in use. Check the files of the certificate and its key, and reload.',
  'problem.certificate_expires': 'The HTTPS certificate has expired, or will soon',
  'advice.certificate_expires': 'Renew it, and reload the configuration.',
  'problem.no_modem': 'No modem is configured',
  'advice.no_modem': 'An administrator can find and add one under Settings.',
  'problem.database_down': 'Database {name} is not connected',
  'advice.database_down':
    'Check the server and the network. Results wait on this node, and are written when it is ' +
    'back.',
  'problem.database_error': 'Database {name} answers with errors',
  'advice.database_error': 'Run “smsbridge check” to test the tables and the account’s rights.',
  'problem.database_refuses': 'Database {name} refuses to store a result',
  'advice.database_refuses':
    'Look for a constraint or a trigger on the outbox that rejects the update.',
  'problem.database_went_back': 'Database {name} may have gone back in time',
  'advice.database_went_back':
    'It was restored, or has failed over. Sending goes on when each node has written its results again.',
  'problem.rows_without_status':
    '{n} row in database {name} had an empty status|{n} rows in database {name} had an empty status',
  'advice.rows_without_status':
    'Such rows fail. Give the status in the application’s model the default “queued”.',
  'problem.rows_born_expired':
    '{n} row in database {name} had expired before it was inserted|{n} rows in database {name} had expired before they were inserted',
  'advice.rows_born_expired':
    'Most likely the application writes times in another zone than its database session has.',
  'problem.inbox_refuses':
    'The inbox of database {name} refuses {n} message|The inbox of database {name} refuses {n} messages',
  'advice.inbox_refuses':
    'They are kept, and tried again. Look at the table’s constraints and triggers.',
  'problem.alerts_unsent': 'Alerts did not reach everyone',
  'advice.alerts_unsent':
    'Check the numbers that the monitoring tool gives: in ?to= of its URL, in the field “to”, or in the label sms_to.',
  'problem.modem_cannot_receive': 'Modem {name} cannot receive',
  'advice.modem_cannot_receive':
    'Messages to its SIM wait in the network, or are lost. The detail gives the cause and what to do.',
  'problem.modem_store': 'A message store of modem {name} needs attention',
  'advice.modem_store': 'Messages still come in. The detail gives the cause and what to do.',
  'problem.link_discarded': 'Link {name} has discarded something from the centre',
  'advice.link_discarded':
    'The detail says what it was. Ask the carrier about it. Resetting the link clears this warning.',
  'problem.modem_shared': 'Another program uses the port of modem {name}',
  'advice.modem_shared':
    'It can take the modem’s answers and messages. Stop it, or keep it off this modem.',
  'problem.rows_abandoned':
    'Another gateway left {n} row in flight in database {name}|' +
    'Another gateway left {n} rows in flight in database {name}',
  'advice.rows_abandoned':
    'Such rows may have gone out, so they are not sent. “smsbridge check” shows how to send one.',
  'problem.journal_failing': 'The journal cannot be written, so nothing is sent',
  'advice.journal_failing':
    'Free some space on the disk that holds state_dir, and check its permissions.',
  'problem.inbox_orphans': 'Received messages wait for a database that is no longer configured',
  'advice.inbox_orphans': 'Give that database its name back in the configuration, and reload.',
  'problem.subscriber_failing': 'Events are waiting for {name}',
  'advice.subscriber_failing':
    'Fix the cause below. The events are kept and tried again, and sending is not affected.',
  'problem.events_lost': 'Events failed in {name}: {n}',
  'advice.events_lost':
    'They are not tried again. Fix the cause below, and look in the inbox or outbox for what was missed.',
  'problem.rule_limited': 'Rule {name} has stopped answering a sender',
  'advice.rule_limited':
    'The sender may be a machine that answers back. If the messages are wanted, raise the limit named below.',
  'problem.webhook_failing': 'Webhook {name} cannot be delivered',
  'advice.webhook_failing':
    'Check the receiving server. Events are tried again, and sending is not affected.',
  'problem.unknown': '{n} message may or may not have left|{n} messages may or may not have left',
  'problem.unknownIn':
    '{n} message in database {name} may or may not have left|{n} messages in database {name} may or may not have left',
  'advice.unknown': 'Such messages are not sent again unless you ask.',
  'problem.spool_failing': 'Spool {name} cannot take files',
  'advice.spool_failing':
    'Check that its outgoing folder exists, that the service may write in it, and that the' +
    ' database is up. The files wait.',
  'problem.spool_files_stuck':
    'Spool {name} leaves {n} file unsent|Spool {name} leaves {n} files unsent',
  'advice.spool_files_stuck':
    'Remove links and old lock files, and let the service read and move the files.',
};

export const zh = {
  'problem.modem_absent': '找不到模块 {name}',
  'advice.modem_absent': '请检查连线和供电，并确认端口未被其他程序占用。',
  'problem.modem_starting': '模块 {name} 正在启动',
  'advice.modem_starting': '通常不超过一分钟。',
  'problem.modem_sim_trouble': '模块 {name} 的 SIM 卡不可用',
  'advice.modem_sim_trouble': '请确认 SIM 卡已插好，且配置中的 PIN 码正确。',
  'problem.modem_unregistered': '模块 {name} 未注册到网络',
  'advice.modem_unregistered': '请检查天线和信号覆盖，并确认 SIM 卡未停机。',
  'problem.modem_silent': '模块 {name} 没有响应',
  'advice.modem_silent': 'smsbridge 正在尝试自动恢复。若持续无响应，请重新插拔设备。',
  'problem.modem_paused': '模块 {name} 已暂停',
  'advice.modem_paused': '管理员恢复之前，该模块不会发送短信。',
  'problem.modem_limited': '模块 {name} 已达到发送限额',
  'advice.modem_limited': '额度恢复后将自动继续。如需更大发送量，请调高限额或增加 SIM 卡。',
  'problem.modem_failing': '模块 {name} 连续发送失败',
  'advice.modem_failing': '请查询 SIM 卡余额（可使用 USSD），并确认运营商未限制短信功能。',
  'problem.credit_low': '模块 {name} 余额不足',
  'advice.credit_low': '请在发送失败之前为 SIM 卡充值，然后重新查询余额。',
  'problem.credit_unreadable': '无法从回复中读出模块 {name} 的余额',
  'advice.credit_unreadable':
    '未能在网络的回复中找到金额。请对照回复内容检查 credit_pattern 和 credit_decimal_mark。',
  'problem.credit_unanswered': '模块 {name} 的余额查询没有得到回复',
  'advice.credit_unanswered':
    '稍后会自动重试。请检查 credit_ussd，并确认网络为此模块提供 USSD 服务。',
  'problem.modem_refused': '模块 {name} 被拒绝接入',
  'advice.modem_refused': '请检查账号和密码。',
  'linkProblem.modem_absent': '链路 {name} 无法连接短信中心',
  'linkAdvice.modem_absent': '请检查 url 中的主机和端口，以及网络连接。系统会持续重试。',
  'linkProblem.modem_starting': '链路 {name} 正在连接',
  'linkProblem.modem_silent': '链路 {name} 的短信中心没有响应',
  'linkAdvice.modem_silent': '系统会自动重新连接。若持续无响应，请联系服务商。',
  'linkProblem.modem_refused': '短信中心拒绝了链路 {name} 的登录',
  'linkAdvice.modem_refused': '请检查 system id 和密码，并确认服务商已放行本机的 IP 地址。',
  'linkProblem.modem_paused': '链路 {name} 已暂停',
  'linkProblem.modem_limited': '链路 {name} 已达到发送限额',
  'linkProblem.modem_failing': '链路 {name} 连续发送失败',
  'linkAdvice.modem_failing': '请检查账户余额，并确认服务商允许所用的发送方号码。',
  'problem.database_connecting': '正在连接数据库 {name}',
  'advice.database_connecting': '通常只需几秒钟。',
  'problem.database_host_down': '数据库 {name} 有主机无法连接',
  'advice.database_host_down': '已由其他主机接管。请尽快恢复该主机，以保持冗余。',
  'problem.messages_failing': '数据库 {name} 近期有 {n} 条短信发送失败或未送达',
  'advice.messages_failing': '已达同期发送量的四分之一或以上，请查看各条短信的失败原因。',
  'problem.daily_limit_reached': '数据库 {name} 已达到每日限额',
  'advice.daily_limit_reached':
    '其短信将等到明天再发送。如需立即发送，请调高 limit_per_day 并重新加载配置。',
  'problem.monthly_limit_reached': '数据库 {name} 已达到每月限额',
  'advice.monthly_limit_reached':
    '其短信将等到下个月再发送，期间可能过期。如需立即发送，请调高 limit_per_month 并重新加载配置。',
  'problem.certificate_refused': '新的 HTTPS 证书无法使用',
  'advice.certificate_refused': '目前仍在使用旧证书。请检查证书和私钥文件，然后重新加载配置。',
  'problem.certificate_expires': 'HTTPS 证书已过期或即将过期',
  'advice.certificate_expires': '请更新证书，然后重新加载配置。',
  'problem.no_modem': '尚未配置短信模块',
  'advice.no_modem': '管理员可在“设置”中查找并添加。',
  'problem.database_down': '数据库 {name} 未连接',
  'advice.database_down': '请检查数据库服务器和网络。发送结果暂存在本节点，连接恢复后自动回写。',
  'problem.database_error': '数据库 {name} 返回错误',
  'advice.database_error': '请运行“smsbridge check”检查数据表和账号权限。',
  'problem.database_refuses': '数据库 {name} 拒绝回写发送结果',
  'advice.database_refuses': '请检查发件表上是否有约束或触发器阻止了更新。',
  'problem.database_went_back': '数据库 {name} 可能已回退到较早的状态',
  'advice.database_went_back':
    '数据库被恢复或发生了故障切换。各节点重新写入发送结果后，将继续发送。',
  'problem.rows_without_status': '数据库 {name} 中有 {n} 条记录的状态为空',
  'advice.rows_without_status':
    '这些记录已标记为失败。请在应用的数据模型中将状态的默认值设为“queued”。',
  'problem.rows_born_expired': '数据库 {name} 中有 {n} 条记录在写入之前就已过期',
  'advice.rows_born_expired': '很可能是应用写入时间所用的时区与其数据库会话的时区不同。',
  'problem.inbox_refuses': '数据库 {name} 的收件箱拒绝了 {n} 条收到的短信',
  'advice.inbox_refuses': '短信已保留，并会重试。请检查该表的约束和触发器。',
  'problem.alerts_unsent': '部分告警未能发给所有接收人',
  'advice.alerts_unsent': '请检查监控工具提供的号码：地址中的 ?to=、字段 to，或标签 sms_to。',
  'problem.modem_cannot_receive': '模块 {name} 无法接收短信',
  'advice.modem_cannot_receive': '发往此 SIM 卡的短信会滞留在网络中或丢失。原因和解决方法见详情。',
  'problem.modem_store': '模块 {name} 的短信存储区需要处理',
  'advice.modem_store': '目前仍能接收短信。原因和解决方法见详情。',
  'problem.link_discarded': '链路 {name} 丢弃了短信中心发来的内容',
  'advice.link_discarded': '具体内容见详情，请向运营商了解。重连该链路可清除此警告。',
  'problem.modem_shared': '另一个程序正在使用模块 {name} 的端口',
  'advice.modem_shared': '它可能抢走模块的应答和短信。请停止该程序，或让它不再使用此模块。',
  'problem.rows_abandoned': '数据库 {name} 中有 {n} 条其他网关遗留的发送中记录',
  'advice.rows_abandoned':
    '这些短信可能已经发出，因此不会再发送。运行“smsbridge check”可查看如何重新发送。',
  'problem.journal_failing': '本地发送记录无法写入，发送已停止',
  'advice.journal_failing': '请清理 state_dir 所在磁盘的空间，并检查目录权限。',
  'problem.inbox_orphans': '有收到的短信在等待一个已不在配置中的数据库',
  'advice.inbox_orphans': '请在配置中恢复该数据库的名称，然后重新加载。',
  'problem.subscriber_failing': '有事件在等待 {name} 处理',
  'advice.subscriber_failing': '请排除下面的原因。事件已保留并会自动重试，不影响短信发送。',
  'problem.events_lost': '{name} 有 {n} 个事件处理失败',
  'advice.events_lost': '这些事件不再重试。请排除下面的原因，并在收件箱或发件箱中查看遗漏的短信。',
  'problem.rule_limited': '规则 {name} 已停止回应某个发送方',
  'advice.rule_limited': '对方可能是自动回复的机器。如果这些短信是正常的，请调高下面所示的上限。',
  'problem.webhook_failing': 'Webhook {name} 推送失败',
  'advice.webhook_failing': '请检查接收端服务。事件会自动重试，不影响短信发送。',
  'problem.unknown': '{n} 条短信无法确认是否已发出',
  'problem.unknownIn': '数据库 {name} 中有 {n} 条短信无法确认是否已发出',
  'advice.unknown': '这类短信不会自动重发，需由您决定。',
  'problem.spool_failing': '文件队列 {name} 无法读取待发文件',
  'advice.spool_failing':
    '请检查待发文件夹是否存在、服务是否有写入权限，以及数据库是否可用。文件会继续等待。',
  'problem.spool_files_stuck': '文件队列 {name} 有 {n} 个文件未能发送',
  'advice.spool_files_stuck': '请删除链接和过期的锁文件，并让服务有权读取和移动这些文件。',
};
