extends CrowdArea3D
## A grenade leaves this patch of fire, which sets the agents that cross it alight.

const SECONDS: float = 5.0


func _ready() -> void:
	var flames: CPUParticles3D = $Flames
	var tween: Tween = create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_callback(flames.set_emitting.bind(false)).set_delay(SECONDS)
	tween.tween_callback(queue_free).set_delay(flames.lifetime)
