//! The limits of rows, buttons, selects and modals.

use std::collections::HashSet;

use serde_json::Value;

use super::Field;
use crate::{error::Outcome, events::objects::list};

const ROW: u64 = 1;
const BUTTON: u64 = 2;
const STRING_SELECT: u64 = 3;
const TEXT_INPUT: u64 = 4;
const TEXT_DISPLAY: u64 = 10;
const LINK_STYLE: u64 = 5;
const PREMIUM_STYLE: u64 = 6;

pub(crate) fn check_classic(rows: &Field) -> Outcome {
    let mut walk = Walk::default();
    for row in rows.objects(0..=5)? {
        row.get("type").number(ROW..=ROW)?;
        walk.component(&row)?;
    }
    Ok(())
}

pub(crate) fn check_v2(components: &Field) -> Outcome {
    let mut walk = Walk::default();
    components.objects(0..=40)?.iter().try_for_each(|component| walk.component(component))?;
    let message = "The total number of components cannot exceed 40";
    components.ensure(walk.count <= 40, "COMPONENT_MAX_TOTAL_COMPONENTS_EXCEEDED", message)
}

pub(crate) fn check_modal(modal: &Field) -> Outcome {
    modal.get("custom_id").text(1..=100)?;
    modal.get("title").text(1..=45)?;
    let mut walk = Walk::default();
    modal.get("components").objects(1..=5)?.iter().try_for_each(|part| walk.component(part))
}

#[derive(Default)]
struct Walk {
    count: usize,
    custom_ids: HashSet<String>,
}

impl Walk {
    fn component(&mut self, component: &Field) -> Outcome {
        self.count += 1;
        component.get("type").require()?;
        match component.get("type").number(1..=23)?.unwrap_or_default() {
            ROW => self.row(&component.get("components")),
            BUTTON => self.button(component),
            kind @ (STRING_SELECT | 5..=8) => self.select(component, kind),
            TEXT_INPUT => {
                component.get("value").text(0..=4000)?;
                component.get("max_length").number(1..=4000)?;
                self.custom_id(component)
            }
            TEXT_DISPLAY => component.get("content").text(1..=4000).map(drop),
            _ => {
                let mut children = component.get("components").objects(0..=40)?;
                let single = ["accessory", "component"].map(|key| component.get(key));
                children.extend(single.into_iter().filter(Field::is_present));
                children.iter().try_for_each(|child| self.component(child))
            }
        }
    }

    fn row(&mut self, children: &Field) -> Outcome {
        let items = children.objects(1..=5)?;
        let fits = items.len() == 1 || items.iter().all(|child| child.value["type"] == BUTTON);
        let message = "The specified component exceeds the maximum width";
        children.ensure(fits, "COMPONENT_LAYOUT_WIDTH_EXCEEDED", message)?;
        items.iter().try_for_each(|child| self.component(child))
    }

    fn button(&mut self, button: &Field) -> Outcome {
        button.get("style").require()?;
        let style = button.get("style").number(1..=PREMIUM_STYLE)?;
        if style == Some(PREMIUM_STYLE) {
            return button.get("sku_id").require();
        }
        button.get("label").text(usize::from(!button.get("emoji").is_present())..=80)?;
        let url = button.get("url");
        let has_both = url.is_present() && button.get("custom_id").is_present();
        let message = "A custom id and a URL cannot both be specified";
        button.ensure(!has_both, "BUTTON_COMPONENT_CUSTOM_ID_URL_MUTUALLY_EXCLUSIVE", message)?;
        if style != Some(LINK_STYLE) {
            return self.custom_id(button);
        }
        url.text(1..=512)?;
        let scheme = url.value.as_str().and_then(|url| Some(url.split_once("://")?.0));
        let is_known = matches!(scheme, Some("http" | "https" | "discord"));
        url.ensure(is_known, "URL_TYPE_INVALID_SCHEME", "Scheme must be http, https or discord.")
    }

    fn select(&mut self, select: &Field, kind: u64) -> Outcome {
        select.get("placeholder").text(0..=150)?;
        select.get("min_values").number(0..=25)?;
        select.get("max_values").number(1..=25)?;
        if kind == STRING_SELECT {
            let mut values = HashSet::<&Value>::new();
            for option in select.get("options").objects(1..=25)? {
                option.get("label").text(1..=100)?;
                option.get("description").text(0..=100)?;
                let value = option.get("value");
                value.text(1..=100)?;
                let message = "The specified option value is already used";
                let code = "SELECT_COMPONENT_OPTION_VALUE_DUPLICATED";
                value.ensure(values.insert(value.value), code, message)?;
            }
            select.get("max_values").number(1..=list(&select.value["options"]).len() as u64)?;
        }
        self.custom_id(select)
    }

    fn custom_id(&mut self, component: &Field) -> Outcome {
        let id = component.get("custom_id");
        id.text(1..=100)?;
        let is_new = self.custom_ids.insert(id.value.to_string());
        id.ensure(
            is_new,
            "COMPONENT_CUSTOM_ID_DUPLICATED",
            "Component custom id cannot be duplicated",
        )
    }
}
