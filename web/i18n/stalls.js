/* The problems that say why due messages are not moving, and what to do about each. */
export const en = {
  'problem.rows_route_down':
    'Messages in database {name} are not moving ({n}): their modems are down or failing',
  'advice.rows_route_down': 'Open the Modems page to see what is wrong with each modem.',
  'problem.rows_paused':
    'Messages in database {name} are not moving ({n}): their modems are paused',
  'advice.rows_paused': 'They go out when an administrator resumes their modems.',
  'problem.rows_limited':
    'Messages in database {name} are not moving ({n}): their modems are at a limit',
  'advice.rows_limited':
    'They go out when the limit allows. To send more, raise the limit or add a SIM.',
  'problem.rows_window_closed':
    'Messages in database {name} are not moving ({n}): their sending window is closed',
  'advice.rows_window_closed':
    'They go out when the window opens. If that is too late, change the window in the configuration.',
  'problem.rows_clock_unset':
    'Messages in database {name} are not moving ({n}): they have a sending window, and this machine’s clock is not set',
  'advice.rows_clock_unset': 'Set this machine’s clock, for example with NTP.',
  'problem.rows_no_modem':
    'Messages in database {name} are not moving ({n}): there is no modem that they may use',
  'advice.rows_no_modem':
    'Add a modem, or check which modems the configuration allows for this database.',
  'problem.rows_unknown_route':
    'Messages in database {name} are not moving ({n}): no modem or group has the name of their route',
  'advice.rows_unknown_route':
    'Correct the route of these messages, or add a modem or group with that name.',
  'problem.rows_other_node':
    'Messages in database {name} are not moving ({n}): their route is on another node, which is not taking them',
  'advice.rows_other_node': 'Check that the other node is running, and that its modems are ready.',
  'problem.rows_refused':
    'Messages in database {name} are not moving ({n}): the network refused them, and they wait for another try',
  'advice.rows_refused':
    'They are tried again automatically. Check the SIM’s credit, and the error of each message.',
  'problem.rows_locked':
    'Messages in database {name} are not moving ({n}): the application has locked them',
  'advice.rows_locked':
    'Look for a transaction that the application has left open, or a trigger that refuses the update.',
  'problem.rows_sim_away':
    'Messages in database {name} are not moving ({n}): the SIM that sent their first parts is away',
  'advice.rows_sim_away':
    'Put that SIM back, or fix its modem. All parts of a message must come from one number.',
  'problem.rows_behind_recipient':
    'Messages in database {name} are not moving ({n}): they wait behind other messages to the same recipient',
  'advice.rows_behind_recipient':
    'Messages to one recipient go out in order. Look at the oldest one that is waiting.',
  'problem.rows_behind_others':
    'Messages in database {name} are not moving ({n}): their modems are busy with other messages',
  'advice.rows_behind_others':
    'They go out in turn. To send them sooner, raise their priority or add a modem.',
};

export const zh = {
  'problem.rows_route_down': '数据库 {name} 中有 {n} 条短信停滞：所用模块不可用或持续失败',
  'advice.rows_route_down': '请打开“短信模块”页面，查看各模块的故障原因。',
  'problem.rows_paused': '数据库 {name} 中有 {n} 条短信停滞：所用模块已暂停',
  'advice.rows_paused': '管理员恢复这些模块后，短信即会发出。',
  'problem.rows_limited': '数据库 {name} 中有 {n} 条短信停滞：所用模块已达发送上限',
  'advice.rows_limited': '限额允许时会自动发出。如需发送更多，请提高上限或增加 SIM 卡。',
  'problem.rows_window_closed': '数据库 {name} 中有 {n} 条短信停滞：当前不在发送时段内',
  'advice.rows_window_closed': '发送时段开始后会自动发出。如需提前，请修改配置中的发送时段。',
  'problem.rows_clock_unset': '数据库 {name} 中有 {n} 条短信停滞：设有发送时段，但本机时钟尚未校准',
  'advice.rows_clock_unset': '请校准本机时钟，例如使用 NTP。',
  'problem.rows_no_modem': '数据库 {name} 中有 {n} 条短信停滞：没有可供使用的模块',
  'advice.rows_no_modem': '请添加模块，或检查配置中允许此数据库使用哪些模块。',
  'problem.rows_unknown_route': '数据库 {name} 中有 {n} 条短信停滞：指定的模块或分组不存在',
  'advice.rows_unknown_route': '请更正这些短信的路由，或添加同名的模块或分组。',
  'problem.rows_other_node':
    '数据库 {name} 中有 {n} 条短信停滞：所用路由属于另一节点，而该节点未在发送',
  'advice.rows_other_node': '请检查另一节点是否在运行，其模块是否就绪。',
  'problem.rows_refused': '数据库 {name} 中有 {n} 条短信停滞：被网络拒绝，正在等待重试',
  'advice.rows_refused': '系统会自动重试。请检查 SIM 卡余额及每条短信的错误原因。',
  'problem.rows_locked': '数据库 {name} 中有 {n} 条短信停滞：被应用程序锁定',
  'advice.rows_locked': '请检查应用是否有未结束的事务，或是否有触发器拒绝更新。',
  'problem.rows_sim_away': '数据库 {name} 中有 {n} 条短信停滞：发送前几段的 SIM 卡不在线',
  'advice.rows_sim_away': '请装回该 SIM 卡或修复其模块。同一条短信的各分段必须由同一号码发出。',
  'problem.rows_behind_recipient':
    '数据库 {name} 中有 {n} 条短信停滞：排在发往同一号码的其他短信之后',
  'advice.rows_behind_recipient': '发给同一号码的短信按顺序发送。请查看其中等待最久的一条。',
  'problem.rows_behind_others': '数据库 {name} 中有 {n} 条短信停滞：所用模块正忙于发送其他短信',
  'advice.rows_behind_others': '短信会依次发出。如需加快，请提高其优先级或增加模块。',
};
