extends Control
## Shows the siege's part of the HUD: timber, gates, the boss, squads and headshots.

@export var siege: Siege

@onready var _gates: Array[ProgressBar] = [%SouthGate, %EastGate]
@onready var _boss: ProgressBar = %Boss


func _process(_delta: float) -> void:
	(%Timber as ProgressBar).value = floorf(siege.defences.timber) / Defences.MOST_TIMBER
	for index: int in _gates.size():
		var gate: Barrier = siege.defences.gates[index]
		_gates[index].value = gate.health / gate.full_health
	_boss.value = siege.horde.get_boss_health()
	_boss.visible = siege.horde.is_alive(siege.horde.boss)
	(%BossCaption as Label).visible = _boss.visible
	(%Squads as Label).text = "%d  ·  %d  ·  %d" % range(3).map(siege.garrison.count_living)
	(%Headshots as Label).text = Numbers.grouped(siege.headshots)
