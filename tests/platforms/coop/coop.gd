extends Node
## With the arguments "host PORT", the bot plays Rooftop until a teammate has joined and left. With
## "join PORT", this is that teammate, and it reports whether its crowds ever differed.

const TICKS = 1200

var _differences := 0


func _ready():
	var arguments := OS.get_cmdline_user_args()
	var is_host := arguments[0] == "host"
	Connection.mode = Connection.Mode.HOST if is_host else Connection.Mode.JOIN
	Connection.listen_address = "127.0.0.1"
	Connection.port = int(arguments[1])
	var level: Rooftop = load("res://game/rooftop/rooftop.tscn").instantiate()
	await get_tree().process_frame
	get_tree().root.add_child(level)
	get_tree().current_scene = level
	while not level.team.own:
		await get_tree().physics_frame
	level.player.hurt.connect(level.player.heal.bind(Player.MAX_HEALTH))
	if is_host:
		print("hosting")
		await multiplayer.peer_connected
		Bot.take_over(level)
		await multiplayer.peer_disconnected
	else:
		await _follow(level)
	get_tree().quit()


func _follow(level: Rooftop) -> void:
	level.synchronizer.desynchronized.connect(func(): _differences += 1)
	var world := level.horde.get_crowd_world()
	var most_agents := 0
	while world.get_tick() < TICKS:
		most_agents = maxi(most_agents, level.horde.get_count())
		await get_tree().physics_frame
	print("agents %d" % most_agents)
	print("differences %d" % _differences)
	multiplayer.multiplayer_peer.close()
