use leptos::prelude::*;

/// `name` is the id of a symbol in `static/icons.svg`.
#[component]
pub fn Icon(#[prop(into)] name: Signal<&'static str>) -> impl IntoView {
    view! {
        <svg class="icon" aria-hidden="true">
            <use_ href=move || format!("/icons.svg#{}", name.get()) />
        </svg>
    }
}

/// Takes `on:click` and `attr:…` as any element does. That is why it is transparent: when Leptos patches an erased
/// component in place, the element keeps its old listeners and never gets the new.
#[component(transparent)]
pub fn Button(
    #[prop(into)] label: Signal<String>,
    #[prop(optional)] icon: Option<&'static str>,
    /// Any of `primary`, `quiet` and `danger`.
    #[prop(optional)]
    look: &'static str,
    /// Whether it sends the form that it is in.
    #[prop(optional)]
    submit: bool,
) -> impl IntoView {
    view! {
        <button type=if submit { "submit" } else { "button" } class=format!("button {look}")>
            {icon.map(|name| view! { <Icon name /> })}
            <span>{label}</span>
        </button>
    }
}

/// A button whose label shows only as a tooltip and to screen readers.
#[component(transparent)]
pub fn IconButton(#[prop(into)] icon: Signal<&'static str>, #[prop(into)] label: Signal<String>) -> impl IntoView {
    view! {
        <button type="button" class="button quiet square" title=label aria-label=label>
            <Icon name=icon />
        </button>
    }
}

/// A few buttons side by side, of which one is chosen.
#[component]
pub fn Choice<T: Copy + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    #[prop(into)] options: Vec<(T, &'static str)>,
    #[prop(into)] chosen: Signal<T>,
    #[prop(into)] choose: Callback<(T,)>,
) -> impl IntoView {
    let button = move |(value, name): (T, &'static str)| {
        let pressed = move || (chosen.get() == value).to_string();
        view! { <button type="button" aria-pressed=pressed on:click=move |_| choose.run((value,))>{name}</button> }
    };
    view! { <div class="choice" role="group" aria-label=label>{options.into_iter().map(button).collect_view()}</div> }
}
