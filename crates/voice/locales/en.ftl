botmesh-voice-unclear = I couldn't make out your voice note. Please try again, or type it.
botmesh-voice-too-large = That voice note is too large for me. Please send a shorter one, or type it.
botmesh-voice-too-long = I can only listen to voice notes of up to { $seconds } seconds. Please send a shorter one, or type it.
botmesh-voice-too-many = { $count ->
    [one] I only listened to the first of your voice notes. Please send the rest again.
   *[other] I only listened to the first { $count } of your voice notes. Please send the rest again.
}
