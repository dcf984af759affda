extends CanvasLayer
## Shows the state of the level that it is a child of.

const BANNER_SECONDS: float = 2.0
const TITLE_SECONDS: float = 4.0
const LOW_HEALTH: float = 35.0

var _banner_fade: Tween

@onready var _level: Level = get_parent()
@onready var _health: ProgressBar = %Health
@onready var _grenades: Control = %Grenades
@onready var _progress: Label = %Progress
@onready var _wave: Label = %Wave
@onready var _bot_notice: Label = %BotNotice
@onready var _score: Label = %Score
@onready var _statistics: Label = %Statistics
@onready var _banner: Control = %Banner
@onready var _wound: Control = %Wound


func _ready() -> void:
	await _level.ready
	_level.announced.connect(_announce.bind(BANNER_SECONDS))
	_level.finished.connect(_banner.hide)
	_level.player.hurt.connect(_on_player_hurt)
	_health.visible = _level.shows_health
	(%HealthCaption as Label).visible = _level.shows_health
	_process(0.0)
	_announce(_level.name.to_upper(), _level.objective, TITLE_SECONDS)


func _process(delta: float) -> void:
	var player: Player = _level.player
	_health.value = player.health
	for pip: ProgressBar in _grenades.get_children():
		pip.value = player.arsenal.grenades - pip.get_index()
	_progress.text = _level.get_progress_text()
	_wave.text = "WAVE %d   ·   " % _level.wave if _level.wave > 0 else ""
	_wave.text += Numbers.clock(_level.seconds)
	_bot_notice.visible = player.controls is Bot
	_score.text = Numbers.grouped(_level.score)
	_statistics.text = (
		"Agents  %s\nTick  %.1f ms"
		% [Numbers.grouped(_level.get_agent_count()), _level.clock.average_milliseconds]
	)
	var low_health_alpha: float = maxf(1.0 - player.health / LOW_HEALTH, 0.0) * 0.6
	_wound.modulate.a = move_toward(_wound.modulate.a, low_health_alpha, 2.0 * delta)


func _notification(what: int) -> void:
	# The pause menu would cover half of the banner.
	if what == NOTIFICATION_PAUSED:
		_banner.hide()


func _announce(title: String, subtitle: String, seconds: float) -> void:
	(%BannerTitle as Label).text = title
	# Without a title, the subtitle moves up, where the menu does not cover it.
	(%BannerTitle as Label).visible = not title.is_empty()
	(%BannerSubtitle as Label).text = subtitle
	if _banner_fade:
		_banner_fade.kill()
	# A pause or the end of the level hides the banner, and a load can still fail after that.
	_banner.show()
	_banner.modulate.a = 1.0
	_banner_fade = create_tween()
	_banner_fade.tween_property(_banner, ^"modulate:a", 0.0, 0.5).set_delay(seconds)


func _on_player_hurt() -> void:
	_wound.modulate.a = 0.8
