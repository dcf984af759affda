class_name Rooftop
extends Level
## One to four players must climb to the roof and hold it. The CrowdSynchronizer shares the horde,
## the doors, the bullets and the supplies. This script shares the shots and the score.

const FIRE: PackedScene = preload("fire.tscn")
const HOLD_SECONDS: float = 75.0
## The horde begins to pile up the walls once the roof has been held for this long.
const PILE_SECONDS: float = 15.0
const FIRST_WAVE_SECONDS: float = 5.0
const SECONDS_PER_WAVE: float = 10.0
## Each wave brings the horde up to its size. The last size is repeated.
const HORDE_SIZES: PackedInt32Array = [600, 1400, 2400, 3200, 4000]
const DAMAGE_PER_BLOW: float = 4.0
const KILLS_PER_SUPPLY: int = 45
const HEALTH_FOR_A_SUPPLY: float = 12.0
## A fallen player gets up after this time, unless all have fallen.
const SECONDS_TO_GET_UP: float = 10.0
const TICKS_PER_REPORT: int = 15
const NEAR_ZOOM: float = 44.0
const ROOF_ZOOM: float = 62.0

## The seconds for which a living player has been on the roof.
var held: float = 0.0

@onready var horde: RooftopHorde = $Horde
@onready var team: Team = $Team
@onready var building: RooftopBuilding = $Block/Building
@onready var supplies: ProjectileMultiMesh = $Supplies
@onready var synchronizer: CrowdSynchronizer = $CrowdSynchronizer


func _exit_tree() -> void:
	super()
	Connection.close(multiplayer)


func _ready() -> void:
	super()
	place_player(player.position + Vector3.RIGHT * randf_range(-2.0, 2.0))
	player.arsenal.fired.connect(_on_fired)
	player.arsenal.thrown.connect(_on_thrown)
	combat.exploded.connect(_on_exploded)
	horde.agents_attacked.connect(_on_agents_attacked)
	horde.agents_died.connect(_on_agents_died)
	horde.cells_damaged.connect(_on_cells_damaged)
	supplies.target_hit.connect(_on_supplies_collected)
	team.changed.connect(_on_team_changed)
	synchronizer.synchronized.connect(team.enter)
	multiplayer.connection_failed.connect(_on_host_lost.bind("Nobody is hosting there."))
	multiplayer.server_disconnected.connect(_on_host_lost.bind("The host has left."))
	# Godot builds the collision of CSG shapes at the end of their first frame.
	get_tree().process_frame.connect(_begin, CONNECT_ONE_SHOT)


func _physics_process(delta: float) -> void:
	super(delta)
	building.open_for(player.position, horde)
	camera.distance = ROOF_ZOOM if RooftopBuilding.is_on_roof(player.position) else NEAR_ZOOM
	player.position = player.position.clamp(RooftopHorde.FIELD.position, RooftopHorde.FIELD.end)
	if team.own and _is_host():
		_direct(delta)


func get_goals() -> PackedVector3Array:
	return (
		[]
		if RooftopBuilding.has_arrived(player.position)
		else [building.find_next_point(player.position)]
	)


func get_progress_text() -> String:
	if not team.own:
		return "JOINING" if Connection.mode == Connection.Mode.JOIN else "REACH THE ROOF"
	if RooftopBuilding.is_on_roof(player.position) or held > 0.0:
		return "HOLD THE ROOF  " + Numbers.clock(ceilf(maxf(HOLD_SECONDS - held, 0.0)))
	return "REACH THE ROOF"


func get_agent_count() -> int:
	return horde.get_count()


func can_pause() -> bool:
	return multiplayer.multiplayer_peer is OfflineMultiplayerPeer


func start_wave() -> void:
	super()
	horde.wanted_count = HORDE_SIZES[mini(wave, HORDE_SIZES.size()) - 1]
	sounds.play(&"Wave")


func _begin() -> void:
	get_tree().call_group(Door.GROUP, &"close", grid)
	var problem: String = Connection.open(multiplayer)
	if problem:
		announced.emit("", problem)
	if _is_host():
		horde.place_lurkers()
		team.enter()


func _is_host() -> bool:
	return Connection.is_online(multiplayer) and multiplayer.is_server()


## Only the host decides how the game goes.
func _direct(delta: float) -> void:
	if Engine.get_physics_frames() % TICKS_PER_REPORT == 0:
		_share_progress.rpc(Vector2(seconds, held), wave, score, state)
	if state != State.PLAYING:
		return
	var living: Array[Survivor] = team.get_living()
	if living.any(
		func(survivor: Survivor) -> bool: return RooftopBuilding.is_on_roof(survivor.position)
	):
		if held < PILE_SECONDS and held + delta >= PILE_SECONDS:
			building.discourage_stairs(grid)
		held += delta
	if living.is_empty():
		finish(State.LOST)
	elif held >= HOLD_SECONDS:
		finish(State.WON)
		horde.wipe_out()
	elif seconds >= FIRST_WAVE_SECONDS + wave * SECONDS_PER_WAVE:
		start_wave()


@rpc("reliable")
func _share_progress(times: Vector2, host_wave: int, host_score: int, host_state: State) -> void:
	seconds = times.x
	held = times.y
	if host_wave > wave:
		wave = host_wave - 1
		start_wave()
	if state == State.PLAYING:
		score = host_score - (POINTS_FOR_WINNING if host_state == State.WON else 0)
	if host_state != State.PLAYING:
		finish(host_state)


@rpc("any_peer", "reliable")
func _fire_for_peer(is_shotgun: bool, from: Vector3, to: Vector3) -> void:
	if from.is_finite() and to.is_finite():
		combat.launch(player.arsenal.shotgun if is_shotgun else player.arsenal.rifle, from, to)


@rpc("any_peer", "reliable")
func _throw_for_peer(from: Vector3, to: Vector3) -> void:
	if from.is_finite() and to.is_finite():
		combat.throw_grenade(from, to)


## The flash and the sound have come at once, and the bullets come back from the host.
func _on_fired(weapon: Weapon, from: Vector3, to: Vector3) -> void:
	if Connection.is_online(multiplayer) and not multiplayer.is_server():
		_fire_for_peer.rpc_id(1, weapon == player.arsenal.shotgun, from, to)


func _on_thrown(from: Vector3, to: Vector3) -> void:
	if Connection.is_online(multiplayer) and not multiplayer.is_server():
		_throw_for_peer.rpc_id(1, from, to)


## The grenade's id is the same on every machine, so the fire gets the same path on each.
func _on_exploded(grenade: int, at: Vector3) -> void:
	var fire: Node3D = FIRE.instantiate()
	fire.name = str(grenade)
	fire.position = at
	$Fires.add_child(fire)


func _on_agents_attacked(victim: Node, ids: PackedInt64Array) -> void:
	if victim == team.own:
		player.take_damage(ids.size() * DAMAGE_PER_BLOW)


func _on_agents_died(ids: PackedInt64Array, positions: PackedVector3Array) -> void:
	if state == State.PLAYING and get_kill_count() % KILLS_PER_SUPPLY < ids.size():
		supplies.fire([positions[0] + Vector3.UP * 0.6], [Vector3.ZERO])


func _on_cells_damaged(
	cells: Array[Vector2i], amounts: PackedFloat32Array, storeys: PackedInt32Array
) -> void:
	for index: int in cells.size():
		get_tree().call_group(Door.GROUP, &"strike", cells[index], storeys[index], amounts[index])


func _on_supplies_collected(survivor: Node3D, ids: PackedInt64Array) -> void:
	combat.effects.show_pickup(survivor.position)
	if survivor == team.own and player.health > 0.0:
		player.heal(ids.size() * HEALTH_FOR_A_SUPPLY)
		player.arsenal.add_grenades(ids.size() * 0.5)
		sounds.play(&"Coin")


func _on_player_died() -> void:
	player.retire()
	if team.get_living().size() > 1:
		announced.emit("", "You will get up again if a teammate holds out.")
	create_tween().tween_callback(_get_up).set_delay(SECONDS_TO_GET_UP)


func _get_up() -> void:
	if state == State.PLAYING:
		player.revive()


func _on_team_changed(has_joined: bool) -> void:
	announced.emit("", "A teammate has joined." if has_joined else "A teammate has left.")


func _on_host_lost(cause: String) -> void:
	defeat_text = "OFFLINE"
	finish(State.LOST)
	announced.emit("", cause + " Restart to try again.")
