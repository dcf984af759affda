class_name Siege
extends Level
## The player must hold the fort through one day and one night.

const DAY_SECONDS: float = 40.0
const NIGHT_SECONDS: float = 100.0
const TWILIGHT_SECONDS: float = 8.0
const SECONDS_PER_WAVE: float = 15.0
const BOSS_WAVE: int = 2
const CLIMBING_WAVE: int = 5
const GUNSHOT_RADIUS: float = 55.0
const POINTS_FOR_A_HEADSHOT: int = 5
const NIGHT_ZOOM: float = 80.0

var headshots: int = 0

## A gate that is mended under attack falls again and again, and is reported only once.
var _reported_gates: Array[Barrier] = []

@onready var horde: SiegeHorde = $Horde
@onready var garrison: Garrison = $Garrison
@onready var defences: Defences = $Defences
@onready var boss_charge: BossCharge = $BossCharge
@onready var _daylight: Daylight = $Daylight


func _ready() -> void:
	super()
	player.arsenal.fired.connect(_on_fired)
	combat.hit_head.connect(_on_head_hit)
	defences.built.connect(sounds.play.bind(&"Throw"))
	defences.refused.connect(_on_building_refused)
	defences.fell.connect(_on_barrier_fell)
	boss_charge.began.connect(sounds.play.bind(&"Wave"))
	boss_charge.crashed.connect(camera.shake.bind(0.8))
	place_player(player.position)
	defences.close_gates()
	garrison.muster()
	horde.roam()


func _physics_process(delta: float) -> void:
	super(delta)
	var till_dawn: float = DAY_SECONDS + NIGHT_SECONDS - seconds
	var since_dusk: float = seconds - DAY_SECONDS + TWILIGHT_SECONDS
	_daylight.darkness = clampf(minf(since_dusk, till_dawn) / TWILIGHT_SECONDS, 0.0, 1.0)
	horde.let_runners_climb(wave >= CLIMBING_WAVE)
	if state != State.PLAYING:
		return
	player.position = player.position.clamp(SiegeHorde.FIELD.position, SiegeHorde.FIELD.end)
	_apply_controls(player.controls)
	if wave < SiegeHorde.WAVES and seconds >= DAY_SECONDS + wave * SECONDS_PER_WAVE:
		start_wave()
	if till_dawn <= 0.0:
		finish(State.WON)
		horde.wipe_out()


func is_night() -> bool:
	return seconds >= DAY_SECONDS


func get_progress_text() -> String:
	if is_night():
		return "DAWN IN  " + Numbers.clock(ceilf(DAY_SECONDS + NIGHT_SECONDS - seconds))
	return "NIGHT IN  " + Numbers.clock(ceilf(DAY_SECONDS - seconds))


func get_agent_count() -> int:
	return horde.get_count() + garrison.get_count()


func get_aimed_ground() -> Vector3:
	return combat.ground_at(player.position + player.controls.aim)


func start_wave() -> void:
	super()
	horde.send_wave()
	sounds.play(&"Wave")
	camera.distance = NIGHT_ZOOM
	if wave == 1:
		announced.emit("NIGHT FALLS", "They all know where you are.")
	elif wave == BOSS_WAVE:
		horde.send_boss()
		announced.emit("THE BUTCHER", "No gate stands long against him.")
	elif wave == CLIMBING_WAVE:
		announced.emit("TO THE WALLS", "Some of them can climb.")


func _apply_controls(controls: Controls) -> void:
	var aimed_at: Vector3 = get_aimed_ground()
	if controls.builds:
		defences.build(player.position, aimed_at)
	if controls.sends_squad >= 0:
		garrison.send(controls.sends_squad, aimed_at)
	if controls.calls_night:
		seconds = maxf(seconds, DAY_SECONDS - TWILIGHT_SECONDS / 2.0)


func _on_fired(_weapon: Weapon, from: Vector3, _to: Vector3) -> void:
	if not is_night():
		horde.make_noise(from, GUNSHOT_RADIUS)


func _on_head_hit() -> void:
	headshots += 1
	score += POINTS_FOR_A_HEADSHOT


func _on_building_refused(cause: String) -> void:
	if player.controls is not Bot:
		announced.emit("", cause)


func _on_barrier_fell(barrier: Barrier) -> void:
	combat.effects.show_sparks(barrier.position + Vector3.UP)
	sounds.play(&"Explosion")
	# A flag may have been planted on top of it.
	for flag: Node3D in garrison.flags:
		flag.position.y = minf(flag.position.y, combat.ground_at(flag.position).y)
	if barrier in defences.gates and barrier not in _reported_gates and state == State.PLAYING:
		_reported_gates.append(barrier)
		camera.shake(0.8)
		announced.emit("", "The %s has fallen!" % barrier.name.capitalize().to_lower())
