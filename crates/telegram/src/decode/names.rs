//! Telegram's name for something that we have no struct for, found by a second look at the JSON.

use serde_json::{Map, Value};

use botmesh_spi::lenient;

/// Fields that any message may have, and which so do not say what it is.
const CIRCUMSTANCES: &str = "message_id message_thread_id direct_messages_topic from date chat \
    sender_chat sender_boost_count sender_business_bot sender_tag guest_query_id \
    guest_bot_caller_user guest_bot_caller_chat business_connection_id forward_origin forward_date \
    forward_from forward_from_chat forward_from_message_id forward_sender_name forward_signature \
    is_topic_message is_automatic_forward is_from_offline is_paid_post reply_to_message \
    reply_to_story reply_to_checklist_task_id reply_to_poll_option_id external_reply quote via_bot \
    edit_date has_protected_content has_media_spoiler media_group_id author_signature \
    paid_star_count entities link_preview_options suggested_post_info effect_id caption \
    caption_entities show_caption_above_media reply_markup receiver_user ephemeral_message_id";

/// How the names of service messages start. The bot should not answer these as if someone spoke.
const NOTICES: &str = "boost_added channel_chat_created chat_background_ chat_owner_ \
    checklist_tasks_ community_chat_ connected_website delete_chat_photo direct_message_price_ \
    forum_topic_ general_forum_topic_ gift giveaway_completed giveaway_created group_chat_created \
    left_chat_ managed_bot_ message_auto_delete_ migrate_ new_chat_ paid_message_price_ \
    pinned_message poll_option_ proximity_alert_ refunded_payment suggested_post_ \
    supergroup_chat_created unique_gift video_chat_ voice_chat_ write_access_allowed";

pub(super) fn of_update(json: &str) -> Option<String> {
    fields(json).map(|(name, _)| name).find(|name| name != "update_id")
}

/// What the message in an update holds.
pub(super) fn of_content(json: &str) -> String {
    let says_what = |name: &&String| CIRCUMSTANCES.split(' ').all(|field| field != *name);
    fields(json)
        .find_map(|(_, message)| {
            let names = message.as_object()?.keys().filter(says_what);
            // A field newer than this code may stand beside a notice that we do know.
            names.min_by_key(|name| !is_notice(name)).cloned()
        })
        .unwrap_or_else(|| "empty".into())
}

pub(super) fn is_notice(name: &str) -> bool {
    NOTICES.split(' ').any(|start| name.starts_with(start))
}

fn fields(json: &str) -> impl Iterator<Item = (String, Value)> {
    lenient::read::<Map<String, Value>>(json).into_iter().flatten()
}
