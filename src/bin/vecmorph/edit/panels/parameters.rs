//! The settings of a parameter, and the buttons of the states.

use eframe::egui::{self, Ui};
use vecmorph::limits;
use vecmorph::shape::{Follow, Play};

use crate::edit::Editor;
use crate::edit::model::parameters;
use crate::edit::widgets::{choice, drag, number, row, text_field};

const PLAYS: [(Option<Play>, &str); 4] =
    [(None, "No"), (Some(Play::Once), "Once"), (Some(Play::Loop), "Loop"), (Some(Play::Bounce), "Bounce")];
const FOLLOWS: [(Option<Follow>, &str); 6] = [
    (None, "No"),
    (Some(Follow::PointerX), "x"),
    (Some(Follow::PointerY), "y"),
    (Some(Follow::Hover), "Hover"),
    (Some(Follow::Press), "Press"),
    (Some(Follow::Toggle), "Toggle"),
];

impl Editor {
    pub(super) fn show_parameter(&mut self, ui: &mut Ui, index: usize) {
        let takes_focus = !ui.is_sizing_pass() && self.timeline.naming.take_if(|own| *own == index).is_some();
        let (old, is_used) = (self.shape().parameters[index].clone(), self.is_in_use(index));
        let mut new = old.clone();
        ui.set_width(330.0);
        let typed = (index > 0)
            .then(|| row(ui, "Name", |ui| text_field(ui, "Parameter name", &old.name, 150.0, takes_focus)))
            .flatten();
        number(ui, "Default", &mut new.default, 0.0..=1.0, 0.005);
        if row(ui, "Plays", |ui| choice(ui, "Plays", &mut new.play, &PLAYS)) {
            new.follow = None;
        }
        if row(ui, "Pointer", |ui| choice(ui, "Pointer", &mut new.follow, &FOLLOWS)) {
            new.play = None;
            // The pointer goes to either side of where it rests.
            if matches!(new.follow, Some(Follow::PointerX | Follow::PointerY)) && !is_used {
                new.default = 0.5;
            }
        }
        if new.play.is_some() {
            number(ui, "Seconds", &mut new.seconds, 0.01..=3600.0, 0.02);
        } else {
            row(ui, "Spring", |ui| {
                ui.add(drag(&mut new.spring, 0.0..=60.0, 0.01).suffix(" s")).accessible_name("Spring");
                ui.label("to settle, with a bounce of");
                ui.add(drag(&mut new.bounce, 0.0..=0.95, 0.005)).accessible_name("Spring's bounce");
            });
        }
        let mut is_heard = self.shape().sound_parameter == index;
        let is_reheard = self.shape().sound.is_some()
            && ui.add_enabled(!is_heard, egui::Checkbox::new(&mut is_heard, "The sound follows it")).changed();
        let is_removed = index > 0 && ui.button("Delete parameter").clicked();
        self.edit(|shape, _, _| {
            let others = shape.parameters.iter().map(|own| &own.name).filter(|own| **own != old.name);
            new.name = typed.map_or(Ok(old.name.clone()), |name| parameters::checked(&name, others))?;
            shape.parameters[index] = new;
            if is_reheard {
                shape.sound_parameter = index;
            }
            is_removed.then(|| parameters::remove(shape, index));
            Ok(())
        });
        match self.timeline.values.remove(&old.name) {
            _ if is_removed => {
                (self.timeline.active, self.timeline.recording) = (0, None);
                ui.close();
            }
            Some(value) => _ = self.timeline.values.insert(self.shape().parameters[index].name.clone(), value),
            None => {}
        }
    }

    pub(super) fn show_states(&mut self, ui: &mut Ui) {
        let (mut chosen, values) = (None, self.stance.values.clone());
        for (index, state) in self.shape().states.clone().into_iter().enumerate() {
            let is_there = state.values.iter().all(|(own, value)| values.get(*own) == Some(value));
            let button =
                ui.selectable_label(is_there, &state.name).on_hover_text("Right-click to rename, update or delete it");
            chosen = chosen.or(button.clicked().then(|| state.values.clone()));
            let takes_focus = self.timeline.naming_state == Some(index);
            let opens = (takes_focus || button.secondary_clicked()).then_some(egui::SetOpenCommand::Bool(true));
            let menu = egui::Popup::from_response(&button)
                .open_memory(opens)
                .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            menu.accessible_name("State").show(|ui| {
                let takes_focus = self.timeline.naming_state.take_if(|_| !ui.is_sizing_pass()).is_some();
                let typed = text_field(ui, "State name", &state.name, 130.0, takes_focus);
                let (is_updated, is_removed) =
                    (ui.button("Take the present values").clicked(), ui.button("Delete state").clicked());
                (is_updated || is_removed || typed.is_some()).then(|| ui.close());
                self.edit(|shape, _, _| {
                    let others = shape.states.iter().map(|own| &own.name).filter(|own| **own != state.name);
                    shape.states[index].name =
                        typed.map_or(Ok(state.name.clone()), |name| parameters::checked(&name, others))?;
                    if is_updated {
                        shape.states[index].values = parameters::state_values(shape, &values);
                    }
                    is_removed.then(|| shape.states.remove(index));
                    Ok(())
                });
            });
        }
        chosen.into_iter().flatten().for_each(|(parameter, value)| self.set_value(parameter, value.into()));
        let add = ui.add_enabled(self.shape().states.len() < limits::PARAMETERS, egui::Button::new("New state"));
        if add.on_hover_text("Names the present values of the parameters").clicked()
            && let Some(shape) = self.project.shape.edit()
        {
            self.timeline.naming_state = Some(shape.states.len());
            parameters::add_state(shape, &values);
        }
    }
}
